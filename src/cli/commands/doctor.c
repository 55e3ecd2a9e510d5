/* pptop doctor: what this machine allows, and how to get the rest. */
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/print.h"
#include "collect/host/doctor_checks.h"
#include "io/grid.h"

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

static void add_line(struct grid *grid, const char *mark, const char *subject, const char *prefix,
                     const char *text)
{
    grid_row(grid);
    grid_cell(grid, "%s %s", mark, subject);
    grid_cell(grid, "%s%s", prefix, text);
}

static void write_findings(const struct doctor_checks *checks, struct buffer *text)
{
    struct grid *grid = grid_create();
    size_t problems = 0;

    grid_column(grid, "", false);
    grid_column(grid, "", false);
    for (size_t i = 0; i < checks->count; i++) {
        const struct doctor_check *finding = &checks->items[i];
        add_line(grid, *finding->remedy ? "!" : " ", finding->subject, "", finding->text);
        if (*finding->remedy) {
            add_line(grid, " ", "", "fix: ", finding->remedy);
            problems++;
        }
    }
    grid_finish(grid, text);
    if (problems == 0)
        buffer_text(text, "\nNo problems found.\n");
    else
        buffer_format(text,
                      "\n%zu problem%s found. 'pptop list --working' shows what counts now.\n",
                      problems, problems == 1 ? "" : "s");
}

int command_doctor(int argc, char **argv)
{
    static struct doctor_checks checks;
    struct buffer text = {0};
    struct error error;

    if (options_parse(argc, argv, &usage, (const struct option_group[]){{0}}) < argc) {
        error_set(&error, ERROR_USAGE, "doctor takes no arguments; see 'pptop doctor --help'");
        return print_error(&error);
    }
    doctor_checks_run(&checks);
    write_findings(&checks, &text);
    bool ok = print_text(&text, &error);
    buffer_free(&text);
    return ok ? 0 : print_error(&error);
}
