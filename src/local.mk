libprogram_a_SOURCES += \
	src/cli/bench/baseline.c src/cli/bench/baseline.h \
	src/cli/bench/benchmark.c src/cli/bench/benchmark.h \
	src/cli/bench/compare_options.c src/cli/bench/compare_options.h \
	src/cli/bench/interval_lines.c src/cli/bench/interval_lines.h \
	src/cli/bench/multipass.c src/cli/bench/multipass.h \
	src/cli/bench/parameter_grid.c src/cli/bench/parameter_grid.h \
	src/cli/bench/perf_options.c src/cli/bench/perf_options.h \
	src/cli/bench/progress.c src/cli/bench/progress.h \
	src/cli/bench/rounds.c src/cli/bench/rounds.h \
	src/cli/bench/run_streams.c src/cli/bench/run_streams.h \
	src/cli/bench/run_warnings.c src/cli/bench/run_warnings.h \
	src/cli/bench/simulated_run.c src/cli/bench/simulated_run.h \
	src/cli/bench/window.c src/cli/bench/window.h \
	src/cli/bench/words.c src/cli/bench/words.h \
	src/cli/commands/commands.c src/cli/commands/commands.h \
	src/cli/commands/compare.c \
	src/cli/commands/doctor.c \
	src/cli/commands/fit.c \
	src/cli/commands/list.c \
	src/cli/commands/list_definitions.c src/cli/commands/list_definitions.h \
	src/cli/commands/live.c \
	src/cli/commands/profile.c \
	src/cli/commands/replay.c \
	src/cli/commands/stat.c \
	src/cli/commands/why.c \
	src/cli/complete.c \
	src/cli/doctor/doctor_checks.c src/cli/doctor/doctor_checks.h \
	src/cli/doctor/known_loops.c src/cli/doctor/known_loops.h \
	src/cli/doctor/self_test.c src/cli/doctor/self_test.h \
	src/cli/event_patterns.c src/cli/event_patterns.h \
	src/cli/help.c src/cli/help.h \
	src/cli/messages.c src/cli/messages.h \
	src/cli/option_errors.c src/cli/option_errors.h \
	src/cli/option_table.c src/cli/option_table.h \
	src/cli/option_values.c src/cli/option_values.h \
	src/cli/options.c src/cli/options.h \
	src/cli/print.h \
	src/cli/replay/replay_input.c src/cli/replay/replay_input.h \
	src/cli/replay/viewer.c src/cli/replay/viewer.h \
	src/cli/screen/capture.c src/cli/screen/capture.h \
	src/cli/screen/dashboard.c src/cli/screen/dashboard.h \
	src/cli/screen/dashboard_host.h \
	src/cli/screen/live_screen.c src/cli/screen/live_screen.h \
	src/cli/screen/processes.c src/cli/screen/processes.h \
	src/cli/screen/snapshot.c src/cli/screen/snapshot.h \
	src/cli/screen/tabs.c src/cli/screen/tabs.h \
	src/cli/screen/terminal.c src/cli/screen/terminal.h \
	src/cli/screen/terminal_guard.c src/cli/screen/terminal_guard.h \
	src/cli/selection.c src/cli/selection.h \
	src/cli/session/attach.c src/cli/session/attach.h \
	src/cli/session/listener.c src/cli/session/listener.h \
	src/cli/session/loop.c src/cli/session/loop.h \
	src/cli/session/output_options.c src/cli/session/output_options.h \
	src/cli/session/outputs.c src/cli/session/outputs.h \
	src/cli/session/session.c src/cli/session/session.h \
	src/cli/session/setup.c \
	src/cli/session/stack_options.c src/cli/session/stack_options.h \
	src/cli/session/target.c src/cli/session/target.h \
	src/collect/backend_chain.c src/collect/backend_chain.h \
	src/collect/clock.h \
	src/collect/host/cgroup.c src/collect/host/cgroup.h \
	src/collect/host/competitors.c src/collect/host/competitors.h \
	src/collect/host/host_reader.c src/collect/host/host_reader.h \
	src/collect/host/processors.c src/collect/host/processors.h \
	src/collect/launch/channel.c src/collect/launch/channel.h \
	src/collect/launch/command_scan.c src/collect/launch/command_scan.h \
	src/collect/launch/descriptors.h \
	src/collect/launch/inject.c src/collect/launch/inject.h \
	src/collect/launch/launch.c src/collect/launch/launch.h \
	src/collect/launch/launch_request.h \
	src/collect/launch/loader.c src/collect/launch/loader.h \
	src/collect/launch/marker_cost.c src/collect/launch/marker_cost.h \
	src/collect/launch/marker_plan.c src/collect/launch/marker_plan.h \
	src/collect/launch/reaper.c src/collect/launch/reaper.h \
	src/collect/launch/regions.c src/collect/launch/regions.h \
	src/collect/launch/spawner.c src/collect/launch/spawner.h \
	src/collect/monitor.c src/collect/monitor.h \
	src/collect/stacks/address_space.c src/collect/stacks/address_space.h \
	src/collect/stacks/debug_files.c src/collect/stacks/debug_files.h \
	src/collect/stacks/demangle.c src/collect/stacks/demangle.h \
	src/collect/stacks/dwarf_expression.c src/collect/stacks/dwarf_expression.h \
	src/collect/stacks/elf_file.c src/collect/stacks/elf_file.h \
	src/collect/stacks/frame_search.c src/collect/stacks/frame_search.h \
	src/collect/stacks/go_table.c src/collect/stacks/go_table.h \
	src/collect/stacks/jit_names.c src/collect/stacks/jit_names.h \
	src/collect/stacks/libdw.c src/collect/stacks/libdw.h \
	src/collect/stacks/module.c src/collect/stacks/module.h \
	src/collect/stacks/perf_map.c src/collect/stacks/perf_map.h \
	src/collect/stacks/ranges.c src/collect/stacks/ranges.h \
	src/collect/stacks/registers.c src/collect/stacks/registers.h \
	src/collect/stacks/sample_unwind.c src/collect/stacks/sample_unwind.h \
	src/collect/stacks/sampler.c src/collect/stacks/sampler.h \
	src/collect/stacks/source_lines.c src/collect/stacks/source_lines.h \
	src/collect/stacks/symbols.c src/collect/stacks/symbols.h \
	src/collect/stacks/target_files.c src/collect/stacks/target_files.h \
	src/collect/stacks/unsampled.c src/collect/stacks/unsampled.h \
	src/collect/stacks/unwind_rule.c src/collect/stacks/unwind_rule.h \
	src/collect/stacks/unwinder.c src/collect/stacks/unwinder.h \
	src/collect/targets/cgroup_choice.c src/collect/targets/cgroup_choice.h \
	src/collect/targets/cgroup_paths.c src/collect/targets/cgroup_paths.h \
	src/collect/targets/process_details.c src/collect/targets/process_details.h \
	src/collect/targets/process_filter.c src/collect/targets/process_filter.h \
	src/collect/targets/server_role.c src/collect/targets/server_role.h \
	src/collect/targets/process_search.c src/collect/targets/process_search.h \
	src/collect/threads/attach_progress.h \
	src/collect/threads/balance.c src/collect/threads/balance.h \
	src/collect/threads/counter_set.c src/collect/threads/counter_set.h \
	src/collect/threads/discover.c src/collect/threads/discover.h \
	src/collect/threads/inherited_totals.c src/collect/threads/inherited_totals.h \
	src/collect/threads/new_pids.h \
	src/collect/threads/polling.c src/collect/threads/polling.h \
	src/collect/threads/preload_events.c src/collect/threads/preload_events.h \
	src/collect/threads/process_list.c src/collect/threads/process_list.h \
	src/collect/threads/recent_threads.c src/collect/threads/recent_threads.h \
	src/collect/threads/ring_events.c src/collect/threads/ring_events.h \
	src/collect/threads/run_check.c src/collect/threads/run_check.h \
	src/collect/threads/thread.c src/collect/threads/thread.h \
	src/collect/threads/thread_listener.h \
	src/collect/threads/thread_private.h \
	src/collect/threads/thread_reading.c \
	src/collect/threads/thread_table.c src/collect/threads/thread_table.h \
	src/collect/threads/unattributed.c src/collect/threads/unattributed.h \
	src/collect/trial_plans.c src/collect/trial_plans.h \
	src/collect/waits/descriptors.c src/collect/waits/descriptors.h \
	src/collect/waits/mapped_data.c src/collect/waits/mapped_data.h \
	src/collect/waits/relatives.c src/collect/waits/relatives.h \
	src/collect/waits/resident.c src/collect/waits/resident.h \
	src/collect/waits/sampled_threads.c src/collect/waits/sampled_threads.h \
	src/collect/waits/sock_diag.c src/collect/waits/sock_diag.h \
	src/collect/waits/sockets.c src/collect/waits/sockets.h \
	src/collect/waits/system_call.c src/collect/waits/system_call.h \
	src/collect/waits/wait_reader.c src/collect/waits/wait_reader.h \
	src/collect/waits/wait_sampler.c src/collect/waits/wait_sampler.h \
	src/collect/waits/waits.c src/collect/waits/waits.h \
	src/core/bench/comparison.c src/core/bench/comparison.h \
	src/core/bench/cutoff.c src/core/bench/cutoff.h \
	src/core/bench/function_costs.c src/core/bench/function_costs.h \
	src/core/bench/growth.c src/core/bench/growth.h \
	src/core/bench/passes.c src/core/bench/passes.h \
	src/core/bench/provenance.c src/core/bench/provenance.h \
	src/core/bench/results.c src/core/bench/results.h \
	src/core/bench/results_query.c \
	src/core/bench/scaling.c src/core/bench/scaling.h \
	src/core/bench/verdict.c src/core/bench/verdict.h \
	src/core/buffer.c src/core/buffer.h \
	src/core/error.c src/core/error.h \
	src/core/events/catalog.c src/core/events/catalog.h \
	src/core/events/columns.c src/core/events/columns.h \
	src/core/events/dead_counters.c src/core/events/dead_counters.h \
	src/core/events/event.c src/core/events/event.h \
	src/core/events/event_groups.c src/core/events/event_groups.h \
	src/core/events/formula.c src/core/events/formula.h \
	src/core/events/generic.c \
	src/core/events/grammar.c src/core/events/grammar.h \
	src/core/events/modifiers.c src/core/events/modifiers.h \
	src/core/events/named_events.c src/core/events/named_events.h \
	src/core/events/processor.c src/core/events/processor.h \
	src/core/events/sources.h \
	src/core/events/view_bar.c src/core/events/view_bar.h \
	src/core/key_map.c src/core/key_map.h \
	src/core/memory.c src/core/memory.h \
	src/core/rows/advice.c src/core/rows/advice.h \
	src/core/rows/frame.c src/core/rows/frame.h \
	src/core/rows/frame_merge.c src/core/rows/frame_merge.h \
	src/core/rows/gc.c src/core/rows/gc.h \
	src/core/rows/history.c src/core/rows/history.h \
	src/core/rows/model.c src/core/rows/model.h \
	src/core/rows/model_copy.c src/core/rows/model_copy.h \
	src/core/rows/model_details.c \
	src/core/rows/model_fill.c \
	src/core/rows/model_fold.c \
	src/core/rows/pause.c src/core/rows/pause.h \
	src/core/rows/present.c src/core/rows/present.h \
	src/core/rows/row.c src/core/rows/row.h \
	src/core/rows/row_stats.c src/core/rows/row_stats.h \
	src/core/rows/starved_events.c src/core/rows/starved_events.h \
	src/core/rows/table.c src/core/rows/table.h \
	src/core/rows/table_parts.c src/core/rows/table_private.h \
	src/core/rows/thread_group.c src/core/rows/thread_group.h \
	src/core/rows/timeline.c src/core/rows/timeline.h \
	src/core/series.c src/core/series.h \
	src/core/statistics.c src/core/statistics.h \
	src/core/text.c src/core/text.h \
	src/core/value.c src/core/value.h \
	src/core/why/candidates.c src/core/why/candidates.h \
	src/core/why/describe.h \
	src/core/why/describe_running.c \
	src/core/why/describe_waiting.c \
	src/core/why/evidence.c src/core/why/evidence.h \
	src/core/why/finding.c src/core/why/finding.h \
	src/core/why/findings.c src/core/why/findings.h \
	src/core/why/host_facts.c src/core/why/host_facts.h \
	src/core/why/hot_path.c src/core/why/hot_path.h \
	src/core/why/phrases.c src/core/why/phrases.h \
	src/core/why/portions.c src/core/why/portions.h \
	src/core/why/profile.c src/core/why/profile.h \
	src/core/why/stack_samples.c src/core/why/stack_samples.h \
	src/core/why/stack_table.c src/core/why/stack_table.h \
	src/core/why/thread_profiles.c src/core/why/thread_profiles.h \
	src/core/why/thread_time.c src/core/why/thread_time.h \
	src/core/why/turns.c src/core/why/turns.h \
	src/core/why/wait_group.c src/core/why/wait_group.h \
	src/core/why/wait_rules.c src/core/why/wait_rules.h \
	src/core/why/wait_shares.c src/core/why/wait_shares.h \
	src/core/why/wait_table.c src/core/why/wait_table.h \
	src/core/why/wait_tally.c src/core/why/wait_tally.h \
	src/io/bench/bench_cells.c src/io/bench/bench_cells.h \
	src/io/bench/compare_report.c src/io/bench/compare_report.h \
	src/io/bench/conclusion_text.c src/io/bench/conclusion_text.h \
	src/io/bench/fit_report.c src/io/bench/fit_report.h \
	src/io/bench/hyperfine_export.c src/io/bench/hyperfine_export.h \
	src/io/bench/parts_text.c \
	src/io/bench/perf_lines.c src/io/bench/perf_lines.h \
	src/io/bench/perf_ratios.c src/io/bench/perf_ratios.h \
	src/io/bench/results_builder.c src/io/bench/results_builder.h \
	src/io/bench/stat_report.c src/io/bench/stat_report.h \
	src/io/bench/stat_text.c \
	src/io/config.c src/io/config.h \
	src/io/export/exit_summary.c src/io/export/exit_summary.h \
	src/io/export/export.c src/io/export/export.h \
	src/io/export/interval_report.c src/io/export/interval_report.h \
	src/io/export/overview.c src/io/export/overview.h \
	src/io/export/prometheus.c src/io/export/prometheus.h \
	src/io/export/summary_report.c src/io/export/summary_report.h \
	src/io/export/trace.c src/io/export/trace.h \
	src/io/findings_report.c src/io/findings_report.h \
	src/io/html/bench_charts.c src/io/html/bench_charts.h \
	src/io/html/run_charts.c src/io/html/run_charts.h \
	src/io/output_name.c src/io/output_name.h \
	src/io/profile/folded.c src/io/profile/folded.h \
	src/io/profile/profile_report.c src/io/profile/profile_report.h \
	src/io/read_advice.h \
	src/io/recording/csv_reader.c src/io/recording/csv_reader.h \
	src/io/recording/host_rows.c src/io/recording/host_rows.h \
	src/io/recording/player.c src/io/recording/player.h \
	src/io/recording/reader.c src/io/recording/reader.h \
	src/io/recording/reader_cells.c \
	src/io/recording/reader_columns.c \
	src/io/recording/reader_definitions.c \
	src/io/recording/reader_rows.h \
	src/io/recording/reader_stacks.c \
	src/io/recording/reader_state.h \
	src/io/recording/reader_waits.c \
	src/io/recording/recorder.c src/io/recording/recorder.h \
	src/io/recording/recording.c src/io/recording/recording.h \
	src/io/recording/row_writer.c src/io/recording/row_writer.h \
	src/io/recording/stack_rows.c src/io/recording/stack_rows.h \
	src/io/recording/wait_rows.c src/io/recording/wait_rows.h \
	src/io/report/amount.c src/io/report/amount.h \
	src/io/report/csv.c \
	src/io/report/document.c src/io/report/document.h \
	src/io/report/format.c src/io/report/format.h \
	src/io/report/html.c src/io/report/html.h \
	src/io/report/json.c \
	src/io/report/markdown.c \
	src/io/report/perf_formats.c \
	src/io/report/report.c src/io/report/report.h \
	src/io/report/text.c \
	src/io/run_facts.c src/io/run_facts.h \
	src/io/sink.c src/io/sink.h \
	src/io/wall_clock.c src/io/wall_clock.h
