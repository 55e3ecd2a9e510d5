/* The report and its writers, and exports whose schema grows. */
#include "testing.h"

#include "io/export/export.h"
#include "io/export/prometheus.h"

static void assert_report(const struct format *format, const char *expected)
{
    struct report report = {.format = format};

    report_line(&report, LINE_TITLE, "of %s", "a\033[2Jb");
    report_table(&report, TABLE_SPACED | TABLE_INDENTED);
    report_row(&report);
    report_text(&report, report_name(&report, "name", "NAME"), "=a,\"b\"\n\xff");
    report_amount(&report, report_name(&report, "pct", "SHARE"),
                  amount_derived(VALUE_SCALED, amount_percent(12.345)));
    report_row(&report);
    report_text(&report, "name", "short");
    report_row(&report);
    report_text(&report, "name", NULL);
    report_number(&report, "pct", NAN);
    report_number(&report, "extra", 1);
    report_end(&report);
    assert_string_equal(buffer_string(&report.out), expected);
    report_free(&report);
}

TEST(one_report_in_every_format_keeps_its_columns_and_cleans_its_text)
{
    assert_report(&format_text,
                  "of a?[2Jb\n\n  NAME       SHARE\n  =a,\"b\"??  ~12.3%\n  short\n\n");
    assert_report(&format_csv, "name,pct\n\"'=a,\"\"b\"\"??\",12.345\nshort,\n,\n");
    assert_report(&format_json,
                  "{\"name\":\"=a,\\\"b\\\"??\",\"pct\":12.345}\n{\"name\":\"short\"}\n"
                  "{\"name\":null,\"pct\":null,\"extra\":1}\n");
}

/* Two intervals of a region; `calls` joins the schema between them. */
static void export_growing(struct report *csv, struct buffer *counters)
{
    static struct schema schema;
    static struct columns columns = {
        .schema = &schema, .count = 1, .items = {{.name = "task-clock"}}};
    struct interval_report rows = {.columns = &columns};
    struct row_stats stats = {.columns = &columns};
    struct model model;
    struct frame frame = {0};
    struct table table = {0};
    struct error error;

    schema_init(&schema);
    schema.plans[EVENT_TASK_CLOCK].state = VALUE_EXACT;
    model_init(&model, &schema);
    for (uint64_t second = 1; second <= 2; second++) {
        frame_reset(&frame, schema.count);
        frame.time_ns = second * 1000000000;
        frame_add(&frame, &(struct task_info){.id = 1, .kind = TASK_REGION, .name = "r"},
                  (const struct reading[]){{.value = second * 500000000}, {.value = 7}});
        struct interval *interval = model_apply(&model, &frame);
        table_build(&table, &model, interval, (struct table_options){.with_parts = true});
        interval_report_add(&rows, csv, &table);
        prometheus_add(&stats, &table);
        interval_free(interval);
        assert_true(schema_want_unseen(&schema, "calls", &error));
    }
    prometheus_write(counters, &stats, NULL);
    interval_report_free(&rows);
    row_stats_free(&stats);
    table_free(&table);
    frame_free(&frame);
    model_free(&model);
}

TEST(an_event_that_comes_later_changes_no_running_export)
{
    struct report csv = {.format = &format_csv};
    struct buffer counters = {0};

    export_growing(&csv, &counters);
    assert_string_equal(buffer_string(&csv.out),
                        "time,interval,kind,pid,tid,name,task-clock,task-clock_per_s,"
                        "task-clock_running_pct,flags,timestamp\n"
                        "1,1,region,,,r,500000000,500000000,100,,\n1,1,total,,,total,0,0,100,,\n"
                        "2,1,region,,,r,500000000,500000000,100,,\n2,1,total,,,total,0,0,100,,\n");
    assert_contains(buffer_string(&counters),
                    "pptop_cpu_seconds_total{kind=\"region\",name=\"r\"} 1\n");
    assert_null(strstr(counters.data, "pptop_calls_total"));
    report_free(&csv);
    buffer_free(&counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_report_in_every_format_keeps_its_columns_and_cleans_its_text),
        cmocka_unit_test(an_event_that_comes_later_changes_no_running_export),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
