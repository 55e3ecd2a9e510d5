libprogram_a_SOURCES += \
	src/cli/replay.c \
	src/io/output_name.c src/io/output_name.h \
	src/io/reader.c src/io/reader.h \
	src/io/reader_cells.c src/io/reader_definitions.c src/io/reader_rows.h \
	src/io/recorder.c src/io/recorder.h \
	src/io/recording.c src/io/recording.h \
	src/io/sheet.c src/io/sheet.h
