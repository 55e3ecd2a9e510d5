libprogram_a_SOURCES += src/cli/replay.c
