/* pptop doctor: what this machine allows, and how to get the rest. */
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/print.h"
#include "collect/host/doctor_checks.h"
#include "io/report/format.h"

static const struct usage usage = {
    .command = "pptop doctor",
    .before =
        "Usage: pptop doctor\n"
        "\n"
        "Reports what this machine lets this user count. Each problem is marked with '!' and\n"
        "followed by the command that fixes it. Nothing is changed.\n",
    .after = "Examples:\n"
             "  pptop doctor\n"
             "  sudo -u www-data pptop doctor\n",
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

int command_doctor(int argc, char **argv)
{
    static struct doctor_checks checks;
    struct report report = {.format = &format_text};
    struct error error;

    if (options_parse(argc, argv, &usage, (const struct option_group[]){{0}}) < argc) {
        error_set(&error, ERROR_USAGE, "doctor takes no arguments; see 'pptop doctor --help'");
        return print_error(&error);
    }
    doctor_checks_run(&checks);
    report_checks(&report, &checks);
    report_end(&report);
    bool ok = print_text(&report.out, &error);
    report_free(&report);
    return ok ? 0 : print_error(&error);
}
