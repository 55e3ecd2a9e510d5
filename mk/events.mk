libprogram_a_SOURCES += backends/encode_cache.c src/cli/list.c src/cli/doctor.c
