/* Seeking gives what playing from the start gives, and a cut anywhere loses only its interval. */
#include "io/recording/player.h"
#include "core/memory.h"
#include "io/export/interval_report.h"
#include "io/recording/recorder.h"
#include "io/report/format.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_NS = 1000000, SLOTS = 8 };

static char path[] = "/tmp/pptop-player-XXXXXX";
static struct schema schema;
static struct notices notices;
static struct error error;

/* Threads that work, are renamed and end at random; a second event comes half way. */
static void record(size_t frames, bool as_runs)
{
    struct recorder recorder = {0};
    struct frame frame = {0};
    struct task_info infos[SLOTS] = {0};
    struct reading readings[SLOTS][2] = {0};
    uint64_t seed = 5, id = 0;

    schema_init(&schema);
    schema.plans[0].state = VALUE_EXACT;
    assert_true(sink_open(&recorder.sink, path, &error));
    recorder_begin(&recorder, &schema, &(struct origin){0});
    for (size_t f = 0; f < frames; f++) {
        if (f == frames / 2)
            schema_want_unseen(&schema, "page-faults", &error);
        if (as_runs) {
            recorder_run(&recorder, f + 1, 1);
            recorder_measure(&recorder, &(struct recorded_measure){MEASURE_PASSES, 1});
        }
        frame_reset(&frame, schema.count);
        frame.time_ns = (as_runs ? 1 : f + 1) * TICK_NS;
        for (size_t i = 0; i < SLOTS; i++) {
            if (!infos[i].id || infos[i].flags || as_runs) {
                infos[i] = (struct task_info){.id = as_runs ? i + 1 : ++id, .pid = 1, .tid = 2};
                memset(readings[i], 0, sizeof readings[i]);
            }
            snprintf(infos[i].name, TASK_NAME_MAX, "%c-%u", 'a' + (int)i % 3,
                     test_random(&seed, 4));
            infos[i].flags = test_random(&seed, 8) ? 0 : TASK_EXITED;
            readings[i][0].value += as_runs ? 100 : test_random(&seed, 1000);
            readings[i][1].value += 3;
            frame_add(&frame, &infos[i], readings[i]);
        }
        assert_true(recorder_frame(&recorder, &frame, &error));
    }
    recorder_close(&recorder);
    frame_free(&frame);
}

/* The totals by pool at that time. */
static char *play_to(struct player *player, uint64_t time_ns)
{
    struct columns columns = {
        .schema = &schema, .count = 2, .items = {{"a", .event = 0}, {"b", .event = 1}}};
    struct interval *interval = NULL;
    struct table table = {0};
    struct report report = {.format = &format_csv};

    do {
        interval_free(interval);
        assert_int_equal(player_next(player, &interval, &error), READER_FRAME);
    } while (interval->end_ns < time_ns);
    table_build(&table, &player->model, interval,
                (struct table_options){.by = ROW_POOL, .cumulative = true});
    struct interval_report rows = {.columns = &columns};
    interval_report_add(&rows, &report, &table);
    interval_report_free(&rows);
    table_free(&table);
    interval_free(interval);
    char *text = mem_string(buffer_string(&report.out));
    report_free(&report);
    return text;
}

TEST(a_seek_arrives_where_playing_does)
{
    enum { FRAMES = 20000, GOALS = 5 };
    struct player player;
    char *played[GOALS];

    record(FRAMES, false);
    assert_true(player_open(&player, path, &schema, &notices, &error));
    assert_true(player_scan(&player, true, &error));
    assert_true(player.checkpoints.count >= 2);
    for (uint64_t i = 0; i < GOALS; i++)
        played[i] = play_to(&player, (i + 1) * (FRAMES / GOALS) * TICK_NS);
    for (uint64_t i = GOALS; i-- > 0;) {
        uint64_t goal_ns = (i + 1) * (FRAMES / GOALS) * TICK_NS;
        player_seek_before(&player, goal_ns);
        assert_true(player.model.intervals > 0);
        char *sought = play_to(&player, goal_ns);
        assert_string_equal(sought, played[i]);
        free(sought);
        free(played[i]);
    }
    player_close(&player);
}

TEST(runs_follow_each_other)
{
    struct player player;

    record(3, true);
    assert_true(player_open(&player, path, &schema, &notices, &error));
    assert_true(player_scan(&player, false, &error));
    free(play_to(&player, 3ULL * TICK_NS));
    assert_int_equal(player.model.exited, 3 * SLOTS);
    assert_near(player.model.totals[0].amount, 3 * SLOTS * 100, 0);
    player_close(&player);
}

TEST(a_cut_at_any_byte_keeps_the_complete_intervals)
{
    struct stat status;
    uint64_t before = 3;

    record(3, false);
    stat(path, &status);
    for (off_t size = status.st_size; size >= 0; size--) {
        struct reader reader;
        enum reader_result result = READER_FAILED;
        assert_int_equal(truncate(path, size), 0);
        if (reader_open(&reader, path, &schema, &notices, &error))
            while ((result = reader_next(&reader, &error)) == READER_FRAME)
                continue;
        assert_int_equal(result, reader.at.frames ? READER_END : READER_FAILED);
        assert_in_range(before - reader.at.frames, 0, 1);
        before = reader.at.frames;
        reader_close(&reader);
    }
    assert_int_equal(before, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seek_arrives_where_playing_does),
        cmocka_unit_test(runs_follow_each_other),
        cmocka_unit_test(a_cut_at_any_byte_keeps_the_complete_intervals),
    };

    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    notices_free(&notices);
    return failures;
}
