/* The combinations of values that -L and -P give to a command's parameters. */
#ifndef PPTOP_CLI_BENCH_PARAMETER_GRID_H
#define PPTOP_CLI_BENCH_PARAMETER_GRID_H

#include "cli/bench/words.h"
#include "cli/options.h"

/* Start from all zeroes, and let the options fill the first part. */
struct parameter_grid {
    struct option_list lists; /* name, values, name, values... */
    struct option_list scans; /* name, least, most... */
    const char *step;

    struct {
        const char *name;
        struct words values;
    } axes[PARAMS_MAX];
    size_t axis_count;
    size_t size; /* the number of combinations; 1 without parameters */
};

/* Takes a `struct parameter_grid`. */
extern const struct option_spec parameter_options[];

/* Fails if there would be more than `size_max` combinations. */
bool parameter_grid_build(struct parameter_grid *grid, size_t size_max, struct error *error);
/* One combination, sorted by name. The parameter that was given first changes fastest. */
struct parameters parameter_grid_at(const struct parameter_grid *grid, size_t index);
void parameter_grid_free(struct parameter_grid *grid);

#endif
