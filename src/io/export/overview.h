/* What a document shows of a run besides its tables: the findings, and in HTML the charts. */
#ifndef PPTOP_IO_EXPORT_OVERVIEW_H
#define PPTOP_IO_EXPORT_OVERVIEW_H

#include "core/rows/table.h"
#include "core/why/profile.h"
#include "io/report/report.h"

struct overview;

/* `profile` is the command's own, which is then drawn in place of all the samples; or NULL. */
struct overview *overview_new(const struct format *format, const struct columns *columns,
                              const struct profile *profile);
void overview_add(struct overview *overview, const struct model *model, const struct table *table);
void overview_findings(struct overview *overview, struct report *report);
/* These two take NULL. */
void overview_charts(struct overview *overview, struct report *report);
void overview_free(struct overview *overview);

/* Wants the events that the findings rest on. */
bool overview_want(struct schema *schema, struct error *error);

#endif
