/* The options that name a command's files and their formats. All take a `struct outputs`. */
#ifndef PPTOP_CLI_SESSION_OUTPUT_OPTIONS_H
#define PPTOP_CLI_SESSION_OUTPUT_OPTIONS_H

#include "cli/options.h"
#include "cli/session/outputs.h"

/* -o for one report; and --record. */
extern const struct option_spec report_output_options[], record_options[];
/* --format, with the formats of any report, of a profile, and of stat. */
extern const struct option_spec report_format_options[], profile_format_options[],
    stat_format_options[];
/* For intervals: -b, -o, --format, --by, --active, --summary and --cmdline. */
extern const struct option_spec interval_output_options[];

/* The formats that every report has. */
void list_report_formats(struct option_list *names);
/* For open outputs of intervals: notes the options that none of their formats uses. */
void output_options_note_unused(const struct outputs *outputs, struct notices *notices);

#endif
