/* The part of pptop list that shows the events and formulas of one processor, and tries none. */
#ifndef PPTOP_CLI_COMMANDS_LIST_DEFINITIONS_H
#define PPTOP_CLI_COMMANDS_LIST_DEFINITIONS_H

#include "core/events/catalog.h"
#include "io/report/report.h"

/* Those of a view's columns; with a NULL `view`, of every view and metric. Ends the report. */
bool list_definitions(struct report *report, const struct catalog *catalog, const struct view *view,
                      struct notices *notices, struct error *error);

#endif
