libprogram_a_SOURCES += \
	ui/board.c ui/board.h \
	ui/canvas.c ui/canvas.h \
	ui/charts.c \
	ui/detail.c \
	ui/figures.c ui/figures.h \
	ui/footer.c \
	ui/header.c \
	ui/help.c \
	ui/keys.c ui/keys.h \
	ui/layout.c ui/layout.h \
	ui/menu.c ui/menu.h \
	ui/output.c \
	ui/paint.h \
	ui/picker.c \
	ui/playback.h \
	ui/rows.c \
	ui/screen.c ui/screen.h \
	ui/sheet.c ui/sheet.h \
	ui/state.c ui/state.h \
	ui/transcript.c ui/transcript.h \
	ui/widgets.c ui/widgets.h
