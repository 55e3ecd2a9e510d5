libprogram_a_SOURCES += src/cli/list.c src/cli/doctor.c
