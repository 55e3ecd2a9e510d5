libprogram_a_SOURCES += \
	src/cli/commands.h \
	src/cli/doctor.c \
	src/cli/follow.c src/cli/follow.h \
	src/cli/list.c \
	src/cli/live/live.c src/cli/live/live.h \
	src/cli/live/live_options.c \
	src/cli/live/live_screen.c \
	src/cli/live/preview.c src/cli/live/preview.h \
	src/cli/loop.c src/cli/loop.h \
	src/cli/options.c src/cli/options.h \
	src/cli/outputs.c src/cli/outputs.h \
	src/cli/print.h \
	src/cli/replay/replay.c \
	src/cli/replay/tape.c src/cli/replay/tape.h \
	src/cli/replay/viewer.c src/cli/replay/viewer.h \
	src/cli/report.c src/cli/report.h \
	src/cli/runs/baseline.c src/cli/runs/baseline.h \
	src/cli/runs/compare.c \
	src/cli/runs/fit.c \
	src/cli/runs/multipass.c src/cli/runs/multipass.h \
	src/cli/runs/progress.c src/cli/runs/progress.h \
	src/cli/runs/rounds.c src/cli/runs/rounds.h \
	src/cli/runs/run.c src/cli/runs/run.h \
	src/cli/runs/stat.c \
	src/cli/runs/study.c src/cli/runs/study.h \
	src/cli/runs/words.c src/cli/runs/words.h \
	src/cli/screen/capture.c src/cli/screen/capture.h \
	src/cli/screen/dashboard.c src/cli/screen/dashboard.h \
	src/cli/screen/keeper.c src/cli/screen/keeper.h \
	src/cli/screen/processes.c src/cli/screen/processes.h \
	src/cli/screen/snapshot.c src/cli/screen/snapshot.h \
	src/cli/screen/tabs.c src/cli/screen/tabs.h \
	src/cli/screen/terminal.c src/cli/screen/terminal.h \
	src/cli/selection.c src/cli/selection.h \
	src/collect/arrivals.c src/collect/arrivals.h \
	src/collect/audit.c src/collect/audit.h \
	src/collect/channel.c src/collect/channel.h \
	src/collect/checkup.c src/collect/checkup.h \
	src/collect/clock.h \
	src/collect/discover.c src/collect/discover.h \
	src/collect/gauge.c src/collect/gauge.h \
	src/collect/inject.c src/collect/inject.h \
	src/collect/launch.c src/collect/launch.h \
	src/collect/ledger.c src/collect/ledger.h \
	src/collect/marker_cost.c src/collect/marker_cost.h \
	src/collect/recipe.c src/collect/recipe.h \
	src/collect/regions.c src/collect/regions.h \
	src/collect/roster.c src/collect/roster.h \
	src/collect/sampler.c src/collect/sampler.h \
	src/collect/sampler_serve.c \
	src/collect/sampler_state.h \
	src/collect/sampler_tick.c \
	src/collect/setup.c src/collect/setup.h \
	src/collect/totals.c src/collect/totals.h \
	src/collect/tracker.c src/collect/tracker.h \
	src/core/buffer.c src/core/buffer.h \
	src/core/catalog.c src/core/catalog.h \
	src/core/columns.c src/core/columns.h \
	src/core/digest.c src/core/digest.h \
	src/core/error.c src/core/error.h \
	src/core/event.c src/core/event.h \
	src/core/formula.c src/core/formula.h \
	src/core/frame.c src/core/frame.h \
	src/core/gc.c src/core/gc.h \
	src/core/generic.c \
	src/core/grammar.c src/core/grammar.h \
	src/core/group.c src/core/group.h \
	src/core/grouping.c src/core/grouping.h \
	src/core/history.c src/core/history.h \
	src/core/memory.c src/core/memory.h \
	src/core/model.c src/core/model.h \
	src/core/model_copy.c src/core/model_copy.h \
	src/core/present.c src/core/present.h \
	src/core/recap.c src/core/recap.h \
	src/core/row.c src/core/row.h \
	src/core/runs/growth.c src/core/runs/growth.h \
	src/core/runs/passes.c src/core/runs/passes.h \
	src/core/runs/provenance.c src/core/runs/provenance.h \
	src/core/runs/results.c src/core/runs/results.h \
	src/core/runs/results_query.c \
	src/core/runs/scaling.c src/core/runs/scaling.h \
	src/core/runs/verdict.c src/core/runs/verdict.h \
	src/core/statistics.c src/core/statistics.h \
	src/core/table.c src/core/table.h \
	src/core/text.c src/core/text.h \
	src/core/value.c src/core/value.h \
	src/io/config.c src/io/config.h \
	src/io/export/epilogue.c src/io/export/epilogue.h \
	src/io/export/export.c src/io/export/export.h \
	src/io/export/interval_csv.c src/io/export/interval_csv.h \
	src/io/export/interval_json.c src/io/export/interval_json.h \
	src/io/export/interval_text.c src/io/export/interval_text.h \
	src/io/export/prometheus.c src/io/export/prometheus.h \
	src/io/export/recap_print.c src/io/export/recap_print.h \
	src/io/grid.c src/io/grid.h \
	src/io/output_name.c src/io/output_name.h \
	src/io/recording/player.c src/io/recording/player.h \
	src/io/recording/reader.c src/io/recording/reader.h \
	src/io/recording/reader_cells.c \
	src/io/recording/reader_columns.c \
	src/io/recording/reader_definitions.c \
	src/io/recording/reader_rows.h \
	src/io/recording/recorder.c src/io/recording/recorder.h \
	src/io/recording/recording.c src/io/recording/recording.h \
	src/io/recording/sheet.c src/io/recording/sheet.h \
	src/io/runs/compare_report.c src/io/runs/compare_report.h \
	src/io/runs/figure.c src/io/runs/figure.h \
	src/io/runs/fit_report.c src/io/runs/fit_report.h \
	src/io/runs/gate_text.c \
	src/io/runs/intake.c src/io/runs/intake.h \
	src/io/runs/parts_text.c \
	src/io/runs/rowset.c src/io/runs/rowset.h \
	src/io/runs/stat_report.h \
	src/io/runs/stat_rowset.c \
	src/io/runs/stat_text.c \
	src/io/sink.c src/io/sink.h
