libprogram_a_SOURCES += src/cli/stat.c src/cli/compare.c src/cli/fit.c
