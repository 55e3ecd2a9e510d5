libprogram_a_SOURCES += \
	src/cli/capture.c src/cli/capture.h \
	src/cli/dashboard.c src/cli/dashboard.h \
	src/cli/keeper.c src/cli/keeper.h \
	src/cli/live_options.c \
	src/cli/live_screen.c \
	src/cli/preview.c src/cli/preview.h \
	src/cli/processes.c src/cli/processes.h \
	src/cli/snapshot.c src/cli/snapshot.h \
	src/cli/tabs.c src/cli/tabs.h \
	src/cli/terminal.c src/cli/terminal.h \
	src/core/history.c src/core/history.h \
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
	ui/widgets.c ui/widgets.h \
	src/cli/live.h

if HAVE_CMOCKA
check_PROGRAMS += tests/ui/board
endif
tests_ui_board_SOURCES = tests/ui/board.c tests/ui/scripted.c tests/ui/scripted.h
tests_ui_board_LDADD = $(LDADD) $(CMOCKA_LIBS)

# The dashboard on scripted frames, for the golden screens.
EXTRA_DIST += tests/ui/golden
check_PROGRAMS += tests/workloads/scripted-dashboard
tests_workloads_scripted_dashboard_SOURCES = tests/ui/scripted_dashboard.c tests/ui/scripted.c
