libprogram_a_SOURCES += src/cli/dashboard.h ui/playback.h
