/* The dashboard without a terminal: panes, keys, layout, statistics, history and output. */
#include "ui/pane.h"

#include "../unit/testing.h"
#include "core/memory.h"
#include "core/rows/frame_merge.h"
#include "core/text.h"
#include "scripted.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>

static struct script script;
static struct dashboard_state dash;
static struct canvas canvas;

static void redraw(void)
{
    panes_measure(&dash);
    panes_draw(&dash);
}

static void advance(int intervals, bool doubled)
{
    while (intervals-- > 0)
        dash_add(&dash, script_next(&script, false, doubled));
    redraw();
}

static struct command press(int key)
{
    struct command command = panes_input(&dash, (struct input){.key = key});

    redraw();
    return command;
}

static void type(const char *keys)
{
    while (*keys)
        press(*keys++);
}

static int set_up(void **state)
{
    (void)state;
    script_open(&script);
    dash = (struct dashboard_state){.canvas = &canvas,
                                    .model = &script.model,
                                    .notices = &script.selection.notices,
                                    .situation = WHEN_ATTACHED,
                                    .source = "script",
                                    .interval_ns = NS_PER_S};
    dash_add_tab(&dash, "overview")->columns = script.selection.columns;
    canvas = (struct canvas){0};
    canvas_resize(&canvas, 100, 30);
    panes_open(&dash);
    advance(8, false);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    panes_close(&dash);
    dash_free(&dash);
    canvas_free(&canvas);
    script_close(&script);
    return 0;
}

/* The names of the lines under the total, each after a dot for every level. */
static const char *names(void)
{
    static char text[512];
    char *end = text;

    *end = '\0';
    for (size_t i = 1; i < dash.table.count; i++) {
        end = stpcpy(end, i > 1 ? " " : "");
        for (int depth = 0; depth < dash.table.items[i].depth; depth++)
            *end++ = '.';
        end = stpcpy(end, dash.table.items[i].name);
    }
    return text;
}

static const char *line_text(int y)
{
    static char text[CANVAS_SIDE_MAX + 1];

    for (int x = 0; x < canvas.width; x++) {
        wchar_t code = canvas.cells[y * canvas.width + x].code;
        text[x] = (char)(code >= ' ' && code < 0x7f ? code : '?');
    }
    text[canvas.width] = '\0';
    return text;
}

TEST(rows_start_busiest_first_and_can_be_hidden)
{
    assert_string_equal(names(), "worker-1 worker-2 worker-10 日本語の糸 ?[2Jevil helper server");
    type("i");
    assert_null(strstr(names(), "server"));
    type("ix");
    assert_contains(names(), "helper server brief");
}

TEST(the_selection_stays_on_its_thread)
{
    type("jj");
    assert_string_equal(dash_selected(&dash)->name, "worker-10");
    for (const char *key = ">>>r<<<<<"; *key; key++) {
        press(*key);
        advance(1, false);
        assert_string_equal(dash_selected(&dash)->name, "worker-10");
    }
}

TEST(unknown_values_sort_last_either_way)
{
    type(">>>");
    assert_contains(names(), "worker-2 worker-10");
    assert_contains(names(), "worker-1 ?[2Jevil server");
    type("r");
    assert_contains(names(), "worker-10 worker-2 ?[2Jevil server");
}

TEST(names_sort_by_their_numbers)
{
    type("<");
    assert_contains(names(), "worker-1 worker-2 worker-10");
}

TEST(the_filter_takes_names_and_ids)
{
    type("/WORKER-1");
    assert_string_equal(names(), "worker-1 worker-10");
    type("\x15"
         "200\n");
    assert_string_equal(names(), "helper");
    press(INPUT_ESCAPE);
    assert_int_equal(dash.table.count, 8);
}

TEST(pools_and_processes_fold)
{
    type("g");
    assert_string_equal(names(), "worker 日本語の糸 ?[2Jevil helper server");
    type("\n");
    assert_contains(names(), "worker .worker-1 .worker-2 .worker-10 日本語の糸");
    type("j\n");
    assert_int_equal(dash_selected(&dash)->kind, ROW_POOL);
    assert_null(strchr(names(), '.'));
    type("g");
    assert_string_equal(
        names(), "server .worker-1 .worker-2 .worker-10 .日本語の糸 .?[2Jevil .helper .server");
    type("f");
    assert_string_equal(names(), "server");
}

TEST(statistics_are_those_of_the_samples)
{
    const struct summary *cpu = &dash.stats.items[0].all;

    /* 40, 42, 44 and 46, twice. */
    assert_int_equal(cpu->n, 8);
    assert_near(cpu->min, 40, 1e-9);
    assert_near(cpu->median, 43, 1e-9);
    assert_near(cpu->geomean, pow(40. * 42 * 44 * 46, 0.25), 1e-9);
    assert_near(cpu->max, 46, 1e-9);
    assert_near(cpu->stddev, sqrt(40. / 7), 1e-9);
    type("z");
    advance(2, false);
    assert_int_equal(cpu->n, 2);
    assert_near(cpu->mean, 41, 1e-9);
}

TEST(a_mark_splits_the_samples)
{
    bool clear;

    dash_add(&dash, script_next(&script, true, false));
    advance(8, true);
    assert_int_equal(dash.stats.items[0].before.n, 8);
    assert_int_equal(dash.stats.items[0].after.n, 8);
    assert_near(column_stats_change_pct(&dash.stats.items[0], &clear), 100, 1e-9);
    assert_true(clear);
}

TEST(a_pause_outlasts_the_history)
{
    type(" ");
    advance(2 * HISTORY_MAX, false);
    assert_int_equal(dash.history.count, HISTORY_MAX);
    assert_int_equal(dash_interval(&dash)->index, 7);
    press(INPUT_LEFT);
    assert_int_equal(dash_interval(&dash)->index, 6);
    type(" ");
    assert_int_equal(dash_interval(&dash)->index, 2 * HISTORY_MAX + 7);
}

TEST(paused_totals_stand_still)
{
    type("tt ");
    advance(5, false);
    type(">");
    assert_near(dash_selected(&dash)->values[EVENT_TASK_CLOCK].amount, 8 * 0.43e9, 1);
}

TEST(a_pause_outlasts_the_preview)
{
    type("tt ");
    interval_free(dash_reset(&dash));
    advance(1, false);
    advance(3, false);
    assert_true(dash.settings.paused);
    assert_int_equal(dash_interval(&dash)->index, 8);
    assert_ptr_equal(dash.table.threads.interval, dash_interval(&dash));
}

TEST(statistics_catch_up_at_the_end)
{
    const struct playback stopped = {.speed = 1};

    advance(60, false);
    for (size_t replaying = 0; replaying < 2; replaying++) {
        struct interval *soon = script_next(&script, false, false);
        soon->end_ns = dash_interval(&dash)->end_ns + 1;
        dash_add(&dash, soon);
        dash.playback = replaying ? &stopped : NULL;
        text_copy(dash.ended, sizeof dash.ended, replaying ? "" : "ENDED");
        redraw();
        assert_int_equal(dash.stats.items[0].all.n, 69 + replaying);
    }
}

/* A second in which a collector's thread alone runs, up to that much CPU time in all. */
static void collect(uint64_t cpu_ns)
{
    const struct reading readings[SCRIPT_EVENTS] = {{.value = cpu_ns}};

    frame_reset(&script.frame, script.selection.schema.count);
    script.frame.time_ns = script.model.time_ns + NS_PER_S;
    frame_add(&script.frame, &(struct task_info){.id = 50, .flags = TASK_COLLECTOR}, readings);
    dash_add(&dash, model_apply(&script.model, &script.frame));
    redraw();
}

TEST(the_collectors_share_stands_still_in_a_pause)
{
    /* As long as all the rest has run. */
    uint64_t cpu_ns = (uint64_t)script.model.totals[EVENT_TASK_CLOCK].amount;

    collect(cpu_ns);
    type("tt ");
    assert_contains(line_text(1), "GC 50.0%");
    collect(3 * cpu_ns);
    assert_contains(line_text(1), "GC 50.0%");
    type(" ");
    assert_contains(line_text(1), "GC 75.0%");
}

TEST(accents_are_drawn_but_not_marks_of_direction)
{
    struct pen pen = pen_at(&canvas, (struct box){0, 0, canvas.width, 1}, 0);

    pen_text(&pen, STYLE_PLAIN, "e\u0301x\u202ey\u202c\u200fz");
    assert_int_equal(canvas.cells[0].accent, 0x301);
    assert_int_equal(canvas.cells[1].accent, 0);
    assert_int_equal(canvas.cells[2].accent, 0);
    assert_int_equal(canvas.cells[3].code, 'z');
}

TEST(history_is_bounded_in_bytes)
{
    for (int i = 0; i < 100; i++) {
        struct interval *interval = script_next(&script, false, false);
        interval->size = HISTORY_BYTES_MAX / 10;
        dash_add(&dash, interval);
    }
    assert_int_equal(dash.history.count, 10);
}

TEST(quitting_asks_while_a_program_runs)
{
    assert_int_equal(press('q').action, ACTION_QUIT);
    dash.program_runs = true;
    assert_int_equal(press('q').action, ACTION_NONE);
    assert_int_equal(press('n').action, ACTION_NONE);
    press('q');
    assert_int_equal(press('y').argument, SIGTERM);
}

TEST(no_key_is_bound_twice)
{
    for (unsigned when = 1; when <= WHEN_REPLAYING; when <<= 1) {
        for (int key = INPUT_UP; key <= INPUT_ERASE; key++) {
            int uses = 0;
            for (const struct pane *pane = dash.panes; pane->ops; pane++)
                for (const struct binding *it = pane->ops->keys; it && it->keys; it++)
                    uses += (it->situations & when) && keys_direction(it, key);
            assert_in_range(uses, key == 'q', 1);
        }
    }
}

TEST(scrolling_reaches_every_column_at_any_width)
{
    for (int width = 34; width <= 130; width += 3) {
        unsigned seen = 0;
        canvas_resize(&canvas, width, 24);
        dash.settings.scroll = 0;
        for (int step = 0; step < 8; step++, press('l')) {
            redraw();
            for (const struct field *field = dash.fields.items;
                 field < dash.fields.items + dash.fields.count; field++) {
                assert_true(field->x + field->width < width);
                seen |= field->kind == FIELD_VALUE || field->kind == FIELD_RUNNING
                            ? 1U << field->sort
                            : 0;
            }
        }
        assert_int_equal(seen, 0x7f);
    }
}

TEST(any_keys_at_any_size_leave_a_sound_screen)
{
    static const wchar_t keys[] = L"jklh<>rgfixtdcz?/oppbwW q\n\033\177日";
    static const int named[] = {INPUT_LEFT, INPUT_RIGHT,     INPUT_END,
                                INPUT_HOME, INPUT_PAGE_DOWN, INPUT_CLICK};
    uint64_t seed = 1;

    struct error error;
    assert_true(
        view_bar_parse(&script.selection.catalog.views.items->bar, "cycles C, ipc I", &error));
    dash.tabs.items->view = script.selection.view;
    script.samples_stacks = script.samples_waits = true;
    dash.situation = WHEN_LAUNCHED;
    notices_add(&script.selection.notices, "%s", "a notice that is long enough to need two lines");
    for (int round = 0; round < 1500; round++) {
        if (round % 8 == 0)
            canvas_resize(&canvas, 1 + test_random(&seed, round % 16 ? 250 : 12),
                          1 + test_random(&seed, round % 24 ? 70 : 4));
        transcript_add(&dash.output, "\033[31m日本\n", 1 + test_random(&seed, 12));
        advance(round % 10 == 0, false);
        panes_input(&dash,
                    (struct input){.key = test_random(&seed, 5)
                                              ? (int)keys[test_random(&seed, COUNT_OF(keys) - 1)]
                                              : named[test_random(&seed, COUNT_OF(named))],
                                   .x = test_random(&seed, canvas.width),
                                   .y = test_random(&seed, canvas.height)});
        redraw();
        assert_in_range(dash.settings.cursor, 0, dash.table.count - 1);
        for (int i = 0; i < canvas.width * canvas.height; i++)
            if (canvas.cells[i].code < ' ' && (canvas.cells[i].code || i % canvas.width == 0))
                fail_msg("round %d: a control character, or half a wide one", round);
    }
}

/* The whole screen, with each run of blanks as one. */
static const char *screen_text(void)
{
    static char text[8192];
    char *end = stpcpy(text, " ");

    for (int y = 0; y < canvas.height; y++)
        for (const char *c = line_text(y); *c; c++)
            if (*c != ' ' || end[-1] != ' ')
                *end++ = *c;
    *end = '\0';
    return text;
}

static void open_functions(const char *keys, int intervals)
{
    canvas.ascii = true;
    type(keys);
    script.samples_stacks = true;
    advance(intervals, false);
}

TEST(stacks_are_wanted_only_while_the_functions_are_open)
{
    assert_false(dash.wanted.stacks);
    type("p?");
    assert_true(dash.wanted.stacks);
    type("qb");
    assert_true(dash.wanted.waits);
    type("q");
    assert_false(dash.wanted.stacks);
    assert_null(dash.focus);
}

TEST(the_findings_want_stacks_while_open_and_waits_until_stopped)
{
    assert_false(dash.wanted.waits);
    type("w?");
    assert_true(dash.wanted.stacks && dash.wanted.waits);
    type("qq");
    assert_true(!dash.wanted.stacks && dash.wanted.waits);
    type("W");
    assert_false(dash.wanted.stacks || dash.wanted.waits);
    assert_null(dash.focus);
}

TEST(a_small_target_has_its_waits_sampled_unasked)
{
    dash.samples_unasked = true;
    advance(1, false);
    panes_measure(&dash);
    assert_true(dash.wanted.waits && !dash.wanted.stacks);
    dash.history.items[dash.history.count - 1]->live = 1000;
    panes_measure(&dash);
    assert_false(dash.wanted.waits);
}

TEST(functions_are_those_of_the_selected_row)
{
    open_functions("jp", 2);
    assert_contains(screen_text(), "of worker-2 102 50 samples 00:08 to 00:10");
    assert_contains(screen_text(), "within 14 points");
    assert_contains(screen_text(), "100.0 100.0 ======== compact server.c:300");
    type("q\033gp");
    assert_contains(screen_text(), "of worker x3 250 samples");
    assert_contains(screen_text(), "40.0 48.0 ===..... parse_request");
    type("qg");
    press(INPUT_HOME);
    type("p");
    assert_contains(screen_text(), "of all threads 260 samples");
    type("qjp");
    assert_contains(screen_text(), "of server 100 250 samples");
}

TEST(functions_begin_anew_after_a_gap_a_restart_or_a_step_back)
{
    open_functions("p", 3);
    assert_contains(screen_text(), " 300 samples");
    script.samples_stacks = false;
    advance(1, false);
    assert_contains(screen_text(), " 0 samples");
    open_functions("", 2);
    assert_contains(screen_text(), " 200 samples 00:12 to 00:14");
    type(" ");
    advance(3, false);
    assert_contains(screen_text(), " 200 samples");
    dash.settings.shown--;
    redraw();
    assert_contains(screen_text(), " 100 samples");
    type(" z");
    advance(1, false);
    assert_contains(screen_text(), " 100 samples 00:17 to 00:18");
    dash.ended[0] = 'x';
    script.samples_stacks = false;
    advance(1, false);
    assert_contains(screen_text(), " 100 samples 00:17 to 00:18");
}

TEST(blocked_time_is_added_only_where_both_were_sampled_throughout)
{
    open_functions("pb", 3);
    script.samples_waits = true;
    advance(3, false);
    assert_contains(screen_text(), "240 samples 00:12 to 00:14");
    assert_contains(screen_text(), "50.0% blocked");
    assert_contains(screen_text(), "50.0 50.0 50.0 ====.... pthread_mutex_lock");
    type("b");
    assert_contains(screen_text(), "600 samples");
    assert_null(strstr(screen_text(), "pthread_mutex_lock"));
}

TEST(a_refusal_is_shown_and_leaves_the_blocked_stacks)
{
    text_copy(dash.stacks_refused, sizeof dash.stacks_refused, "refused; do this");
    script.samples_waits = true;
    type("p");
    advance(3, false);
    assert_contains(screen_text(), "refused; do this Press b");
    type("b");
    assert_contains(screen_text(), "blocked time alone");
    assert_contains(screen_text(), "pthread_mutex_lock");
}

TEST(callers_lead_to_their_own_callers)
{
    open_functions("p/MEMC\n", 1);
    assert_contains(screen_text(), "- memcpy in libc.so.6");
    assert_contains(screen_text(), "none 10.0 parse_request 5.0 log_line");
    type("hj\n");
    advance(1, false);
    assert_contains(screen_text(), "- log_line in server");
    assert_contains(screen_text(), "9.0 main 5.0 memcpy 4.0 ?[2Jevil");
}

TEST(the_flame_graph_keeps_its_selection_and_zoom)
{
    open_functions("pf", 1);
    assert_contains(screen_text(), "60.0% total . 50.0% self parse_request");
    type("h\n");
    script.samples_waits = true;
    advance(2, false);
    assert_contains(screen_text(), "[serve ][checksum ] -");
    assert_contains(screen_text(), "zoomed to 20.0% - 20.0% total . 20.0% self checksum");
    type("lkj");
    assert_contains(screen_text(), "self checksum");
    type("\033ll");
    assert_contains(screen_text(), "10.0% total . 0.0% self write");
}

TEST(a_bar_needs_a_letter_for_each_part_and_all_its_columns)
{
    struct view_bar *bar = &script.selection.catalog.views.items->bar;
    struct error error;

    assert_false(view_bar_parse(bar, "cycles", &error));
    assert_false(view_bar_parse(bar, "cycles running", &error));
    assert_false(view_bar_parse(bar, "cycles C, ipc C", &error));
    assert_contains(error.text, "another letter");
    dash.tabs.items->view = script.selection.view;
    assert_true(view_bar_parse(bar, " CYCLES\tC ,, instructions I ,", &error));
    redraw();
    /* An IPC of 2. */
    assert_contains(screen_text(), "25.0 CCCCCCCCCCIIIIIIIIIIIIIIIIIIIII ");
    assert_true(view_bar_parse(bar, "cycles C, missing M", &error));
    assert_null(dash_bar(&dash));
}

static const char *last_line(const struct transcript *output, int back)
{
    static char text[64];

    transcript_read(output, transcript_rewind(output, back), text, sizeof text);
    return text;
}

TEST(output_is_shown_as_plain_lines)
{
    static const char bytes[] = "\033[1;31mred\033[0m\033]0;title\a\r\n10%\r100%\na\tb\x01\xff";

    transcript_add(&dash.output, bytes, sizeof bytes - 1);
    assert_int_equal(transcript_lines(&dash.output), 3);
    assert_string_equal(last_line(&dash.output, 3), "red");
    assert_string_equal(last_line(&dash.output, 2), "100%");
    assert_string_equal(last_line(&dash.output, 1), "a       b?");
}

TEST(output_keeps_its_end)
{
    static char filler[TRANSCRIPT_MAX - 18];

    memset(filler, 'x', sizeof filler - 1);
    filler[sizeof filler - 1] = '\n';
    transcript_add(&dash.output, "123456789\n", 10);
    transcript_add(&dash.output, filler, sizeof filler);
    transcript_add(&dash.output, "123456789\n", 10);
    assert_int_equal(dash.output.dropped, 2);
    assert_string_equal(last_line(&dash.output, 1), "123456789");
    assert_string_equal(last_line(&dash.output, transcript_lines(&dash.output)), "3456789");
    transcript_add(&dash.output, filler, sizeof filler);
    transcript_add(&dash.output, "1234", 4);
    assert_int_equal(dash.output.dropped, sizeof filler + 6);
    assert_int_equal(transcript_lines(&dash.output), 4);
    assert_string_equal(last_line(&dash.output, 4), "xxx");
}

TEST(a_preview_changes_no_interval)
{
    struct frame frame = {0}, merged = {0};
    struct reading readings[SCRIPT_EVENTS] = {{.value = 5}};
    const struct task_info first = {.id = 1}, second = {.id = 2},
                           ended = {.id = 2, .flags = TASK_EXITED};

    frame_reset(&frame, script.selection.schema.count);
    frame_add(&frame, &first, readings);
    frame_add(&frame, &second, readings);
    frame_merge(&merged, &frame);
    frame_reset(&frame, frame.event_count);
    readings[0].value = 9;
    frame_add(&frame, &ended, NULL);
    frame_add(&frame, &(struct task_info){.id = 3}, NULL);
    frame_add(&frame, &first, readings);
    frame_merge(&merged, &frame);
    assert_int_equal(merged.count, 3);
    assert_int_equal(frame_readings(&merged, 0)->value, 9);
    assert_int_equal(frame_readings(&merged, 1)->value, 5);
    assert_int_equal(merged.items[1].info.flags, TASK_EXITED);
    frame_free(&merged);
    frame_free(&frame);
}

#define WITH_PANES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PANES(rows_start_busiest_first_and_can_be_hidden),
        WITH_PANES(the_selection_stays_on_its_thread),
        WITH_PANES(unknown_values_sort_last_either_way),
        WITH_PANES(names_sort_by_their_numbers),
        WITH_PANES(the_filter_takes_names_and_ids),
        WITH_PANES(pools_and_processes_fold),
        WITH_PANES(statistics_are_those_of_the_samples),
        WITH_PANES(a_mark_splits_the_samples),
        WITH_PANES(a_pause_outlasts_the_history),
        WITH_PANES(paused_totals_stand_still),
        WITH_PANES(a_pause_outlasts_the_preview),
        WITH_PANES(statistics_catch_up_at_the_end),
        WITH_PANES(the_collectors_share_stands_still_in_a_pause),
        WITH_PANES(accents_are_drawn_but_not_marks_of_direction),
        WITH_PANES(history_is_bounded_in_bytes),
        WITH_PANES(quitting_asks_while_a_program_runs),
        WITH_PANES(no_key_is_bound_twice),
        WITH_PANES(scrolling_reaches_every_column_at_any_width),
        WITH_PANES(any_keys_at_any_size_leave_a_sound_screen),
        WITH_PANES(stacks_are_wanted_only_while_the_functions_are_open),
        WITH_PANES(the_findings_want_stacks_while_open_and_waits_until_stopped),
        WITH_PANES(a_small_target_has_its_waits_sampled_unasked),
        WITH_PANES(functions_are_those_of_the_selected_row),
        WITH_PANES(functions_begin_anew_after_a_gap_a_restart_or_a_step_back),
        WITH_PANES(blocked_time_is_added_only_where_both_were_sampled_throughout),
        WITH_PANES(a_refusal_is_shown_and_leaves_the_blocked_stacks),
        WITH_PANES(callers_lead_to_their_own_callers),
        WITH_PANES(the_flame_graph_keeps_its_selection_and_zoom),
        WITH_PANES(a_bar_needs_a_letter_for_each_part_and_all_its_columns),
        WITH_PANES(output_is_shown_as_plain_lines),
        WITH_PANES(output_keeps_its_end),
        WITH_PANES(a_preview_changes_no_interval),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
