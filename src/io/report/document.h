/* What the formats with `is_document` have in common. */
#ifndef PPTOP_IO_REPORT_DOCUMENT_H
#define PPTOP_IO_REPORT_DOCUMENT_H

#include "io/report/report.h"

/* Adds the machine and the command, and how far the values can be trusted. */
void document_end(struct report *report);

#endif
