#include "cli/bench/parameter_grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(struct parameter_grid, name)

const struct option_spec parameter_options[] = {
    {'L', "parameter-list", "VAR LIST", option_append, FIELD(lists),
     .help = "run with each value of LIST (a,b,c) in place of {VAR}; repeatable"},
    {'P', "parameter-scan", "VAR MIN MAX", option_append, FIELD(scans),
     .help = "run with each number from MIN to MAX in place of {VAR}"},
    {'D', "parameter-step-size", "STEP", option_string, FIELD(step),
     .help = "the step of -P; default 1"},
    {0},
};

static struct words *add_axis(struct parameter_grid *grid, const char *name, struct error *error)
{
    bool is_new = true;

    for (size_t i = 0; i < grid->axis_count; i++)
        is_new &= strcmp(grid->axes[i].name, name) != 0;
    if (!is_new || !*name || grid->axis_count == PARAMS_MAX) {
        error_set(error, ERROR_USAGE,
                  "parameter '%.200s': give up to %d parameters, each with a name of its own", name,
                  PARAMS_MAX);
        return NULL;
    }
    grid->axes[grid->axis_count].name = name;
    return &grid->axes[grid->axis_count++].values;
}

/* A backslash keeps a comma or a backslash in a value. */
static void split_list(struct words *values, const char *list)
{
    struct buffer value = {0};

    do {
        value.length = 0;
        for (; *list && *list != ','; list++) {
            list += *list == '\\' && (list[1] == ',' || list[1] == '\\');
            buffer_char(&value, *list);
        }
        words_add(values, buffer_string(&value));
    } while (*list++);
    buffer_free(&value);
}

static int decimals_of(const char *number)
{
    const char *point = strchr(number, '.');

    return point ? (int)strlen(point + 1) : 0;
}

static bool read_decimal(const char *text, double *number, struct error *error)
{
    enum { DIGITS_MAX = 15 }; /* as many as a double keeps */
    char *end;

    *number = strtod(text, &end);
    return (end != text && !*end && !text[strspn(text, "+-.0123456789")] &&
            strlen(text) <= DIGITS_MAX) ||
           error_set(error, ERROR_USAGE,
                     "--parameter-scan: '%.200s' is not a number of up to %d characters, such as 8 "
                     "or 0.25; -L takes any values",
                     text, DIGITS_MAX);
}

/* Adds at most one value more than `size_max`. */
static bool scan(struct words *values, const char *const bounds[2], const char *step_text,
                 size_t size_max, struct error *error)
{
    double least, most, step;
    char text[64];

    if (!read_decimal(bounds[0], &least, error) || !read_decimal(bounds[1], &most, error) ||
        !read_decimal(step_text ? step_text : "1", &step, error))
        return false;
    if (most < least || step <= 0)
        return error_set(error, ERROR_USAGE,
                         "--parameter-scan: the range is empty; give MIN before MAX, and a step "
                         "above 0");
    if (!step_text && (least != floor(least) || most != floor(most)))
        return error_set(error, ERROR_USAGE,
                         "--parameter-scan: a range of fractions needs a step, as in -D 0.1");
    int first = decimals_of(bounds[0]), later = step_text ? decimals_of(step_text) : 0;
    later = later > first ? later : first;
    /* In whole units of the last decimal place, steps add up exactly. */
    double scale = pow(10, fmax(later, decimals_of(bounds[1])));
    for (size_t i = 0; i <= size_max; i++) {
        double units = round(least * scale) + (double)i * round(step * scale);
        if (units > round(most * scale))
            break;
        snprintf(text, sizeof text, "%.*f", i ? later : first, units / scale);
        words_add(values, text);
    }
    return true;
}

bool parameter_grid_build(struct parameter_grid *grid, size_t size_max, struct error *error)
{
    struct words *values;

    if (grid->step && grid->scans.count == 0)
        return error_set(error, ERROR_USAGE, "-D is the step of a scan; add -P VAR MIN MAX");
    for (size_t i = 0; i < grid->lists.count; i += 2) {
        if (!(values = add_axis(grid, grid->lists.items[i], error)))
            return false;
        split_list(values, grid->lists.items[i + 1]);
    }
    for (size_t i = 0; i < grid->scans.count; i += 3)
        if (!(values = add_axis(grid, grid->scans.items[i], error)) ||
            !scan(values, &grid->scans.items[i + 1], grid->step, size_max, error))
            return false;
    grid->size = 1;
    for (size_t i = 0; i < grid->axis_count && grid->size <= size_max; i++)
        grid->size *= grid->axes[i].values.count;
    return grid->size <= size_max ||
           error_set(error, ERROR_USAGE,
                     "the parameters have more than %zu combinations; give fewer values", size_max);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct parameters parameter_grid_at(const struct parameter_grid *grid, size_t index)
{
    struct parameters parameters = {.count = grid->axis_count};

    for (size_t i = 0; i < grid->axis_count; i++) {
        const struct words *values = &grid->axes[i].values;
        parameters.items[i].name = grid->axes[i].name;
        parameters.items[i].value = values->items[index % values->count];
        index /= values->count;
    }
    qsort(parameters.items, parameters.count, sizeof *parameters.items, compare_names);
    return parameters;
}

void parameter_grid_free(struct parameter_grid *grid)
{
    for (size_t i = 0; i < grid->axis_count; i++)
        words_free(&grid->axes[i].values);
}
