/* pptop doctor: what this machine allows, and how to get the rest. */
#include "cli/commands/commands.h"
#include "cli/doctor/doctor_checks.h"
#include "cli/doctor/self_test.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/print.h"
#include "core/memory.h"
#include "io/report/format.h"

static const struct option_spec options[] = {
    {0, "self-test", NULL, option_flag, 0,
     .help =
         "also test the hardware counters on loops with known counts; exit with 1 if one is wrong"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", options, 0},
    {NULL, help_options, 0},
    {0},
};

const struct usage doctor_usage = {
    .command = "pptop doctor",
    .before = "Usage: pptop doctor [options]\n"
              "\n"
              "Reports what this machine lets you count. It marks each problem with '!' and\n"
              "gives the command that fixes it. It changes nothing.\n",
    .after = "Examples:\n"
             "  pptop doctor\n"
             "  pptop doctor --self-test\n"
             "  sudo -u www-data pptop doctor\n",
    .groups = groups,
};

static void report_checks(struct report *report, const struct doctor_checks *checks)
{
    size_t problems = 0;

    report_table(report, 0);
    for (const struct doctor_check *check = checks->items; check < checks->items + checks->count;
         check++) {
        report_row(report);
        report_textf(report, "", "%c %s", *check->remedy ? '!' : ' ', check->subject);
        report_text(report, "", check->text);
        if (*check->remedy) {
            report_row(report);
            report_text(report, "", "");
            report_textf(report, "", "fix: %s", check->remedy);
            problems++;
        }
    }
    report_empty_line(report);
    if (problems == 0)
        report_line(report, LINE_SENTENCE, "No problems found.");
    else
        report_line(report, LINE_SENTENCE,
                    "%zu problem%s found. 'pptop list --working' shows what counts now.", problems,
                    plural(problems));
}

/* False if a counter is wrong. */
static bool report_self_test(struct report *report)
{
    static const char *const verdicts[] = {"ok", "WRONG", "skipped"};
    const char *obstacle = self_test_obstacle();
    struct self_test tests[SELF_TESTS];
    size_t counts[COUNT_OF(verdicts)] = {0};

    report_empty_line(report);
    report_line(report, LINE_TITLE, "Self-test of pptop %s", PACKAGE_VERSION);
    if (obstacle) {
        report_line(report, LINE_SENTENCE, "Nothing was tested: %s.", obstacle);
        return true;
    }
    self_test_run(tests);
    report_table(report, 0);
    for (const struct self_test *test = tests; test < tests + SELF_TESTS; test++) {
        report_row(report);
        report_textf(report, "", "%c %s", test->verdict == SELF_TEST_WRONG ? '!' : ' ', test->name);
        report_text(report, "", verdicts[test->verdict]);
        report_text(report, "", test->detail);
        counts[test->verdict]++;
    }
    report_empty_line(report);
    report_line(report, LINE_SENTENCE, "%zu ok, %zu wrong, %zu skipped.%s", counts[SELF_TEST_OK],
                counts[SELF_TEST_WRONG], counts[SELF_TEST_SKIPPED],
                counts[SELF_TEST_WRONG] ? " Do not trust the counters that are marked with '!'."
                                        : "");
    return counts[SELF_TEST_WRONG] == 0;
}

int command_doctor(int argc, char **argv)
{
    static struct doctor_checks checks;
    struct report report = {.format = &format_text};
    struct error error;
    bool self_test = false;

    if (options_parse(argc, argv, &doctor_usage, &self_test) < argc) {
        error_set(&error, ERROR_USAGE, "doctor takes no arguments; see 'pptop doctor --help'");
        return print_error(&error);
    }
    doctor_checks_run(&checks);
    report_checks(&report, &checks);
    bool trusted = !self_test || report_self_test(&report);
    report_end(&report);
    bool ok = print_text(&report.out, &error);
    report_free(&report);
    return ok ? !trusted : print_error(&error);
}
