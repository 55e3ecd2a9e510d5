/* The report of `pptop why`. */
#ifndef PPTOP_IO_FINDINGS_REPORT_H
#define PPTOP_IO_FINDINGS_REPORT_H

#include "core/why/findings.h"
#include "io/report/report.h"

void findings_report(struct report *report, const struct findings *findings,
                     const struct evidence *evidence);

#endif
