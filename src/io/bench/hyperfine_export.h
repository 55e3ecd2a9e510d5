/* The real times of a comparison, in the schemas of hyperfine's exports. */
#ifndef PPTOP_IO_BENCH_HYPERFINE_EXPORT_H
#define PPTOP_IO_BENCH_HYPERFINE_EXPORT_H

#include "core/bench/comparison.h"
#include "io/report/report.h"

enum hyperfine_export { HYPERFINE_JSON, HYPERFINE_CSV, HYPERFINE_MARKDOWN, HYPERFINE_EXPORTS };
enum time_unit { TIME_UNIT_AUTO, TIME_UNIT_US, TIME_UNIT_MS, TIME_UNIT_S };

/* They only tell an output's kind, and take no other report. */
extern const struct format hyperfine_formats[HYPERFINE_EXPORTS];

/* Returns false if the report's format is none of these. `unit` is for Markdown. */
bool hyperfine_export(struct report *report, const struct comparison *comparison,
                      enum time_unit unit);

#endif
