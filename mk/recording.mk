libprogram_a_SOURCES += \
	src/cli/replay.c \
	src/cli/tape.c src/cli/tape.h \
	src/cli/viewer.c src/cli/viewer.h \
	src/core/digest.c src/core/digest.h \
	src/core/model_copy.c src/core/model_copy.h \
	src/core/recap.c src/core/recap.h \
	src/io/interval_json.c src/io/interval_json.h \
	src/io/player.c src/io/player.h \
	src/io/prometheus.c src/io/prometheus.h \
	src/io/recap_print.c src/io/recap_print.h \
	src/io/output_name.c src/io/output_name.h \
	src/io/reader.c src/io/reader.h \
	src/io/reader_cells.c src/io/reader_columns.c src/io/reader_definitions.c src/io/reader_rows.h \
	src/io/recorder.c src/io/recorder.h \
	src/io/recording.c src/io/recording.h \
	src/io/sheet.c src/io/sheet.h

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/player
endif
tests_unit_player_SOURCES = tests/unit/player.c
tests_unit_player_LDADD = $(LDADD) $(CMOCKA_LIBS)

EXTRA_DIST += tests/data/version1.rec
