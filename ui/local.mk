libprogram_a_SOURCES += \
	ui/canvas.c ui/canvas.h \
	ui/charts.c ui/charts.h \
	ui/dashboard_state.c ui/dashboard_state.h \
	ui/detail_stats.c ui/detail_stats.h \
	ui/flame_graph.c ui/flame_graph.h \
	ui/function_list.c ui/function_list.h \
	ui/keys.c ui/keys.h \
	ui/menu.c ui/menu.h \
	ui/pane.c ui/pane.h \
	ui/panes/detail.c \
	ui/panes/findings.c \
	ui/panes/footer.c \
	ui/panes/functions.c \
	ui/panes/header.c \
	ui/panes/help.c \
	ui/panes/legend.c \
	ui/panes/notice.c \
	ui/panes/output.c \
	ui/panes/picker.c \
	ui/panes/table.c \
	ui/panes/welcome.c \
	ui/playback.h \
	ui/row_profile.c ui/row_profile.h \
	ui/screen.c ui/screen.h \
	ui/settings.h \
	ui/table_fields.c ui/table_fields.h \
	ui/table_lines.c ui/table_lines.h \
	ui/table_view.c ui/table_view.h \
	ui/table_view_rows.c \
	ui/transcript.c ui/transcript.h \
	ui/widgets.c ui/widgets.h
