#include "core/events/catalog.h"

#include "core/events/event.h"
#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct metric *find_metric(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->metrics.count; i++)
        if (strcasecmp(catalog->metrics.items[i].name, name) == 0)
            return &catalog->metrics.items[i];
    return NULL;
}

static struct view *find_view(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->views.count; i++)
        if (strcasecmp(catalog->views.items[i].name, name) == 0)
            return &catalog->views.items[i];
    return NULL;
}

const struct metric *catalog_metric(const struct catalog *catalog, const char *name)
{
    return find_metric(catalog, name);
}

const struct view *catalog_view(const struct catalog *catalog, const char *name)
{
    return find_view(catalog, name);
}

static bool check_new_name(const struct catalog *catalog, const char *name, struct error *error)
{
    size_t length = 0;

    while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '-')
        length++;
    if (!isalpha((unsigned char)*name) || name[length] || length >= CATALOG_NAME_MAX)
        return error_set(error, ERROR_USAGE,
                         "'%.80s' cannot be a name: use up to %d letters, digits, '_' and '-', "
                         "starting with a letter",
                         name, CATALOG_NAME_MAX - 1);
    if (catalog->metrics.count + catalog->views.count + catalog->collectors.count ==
        CATALOG_ENTRIES_MAX)
        return error_set(
            error, ERROR_USAGE,
            "too many definitions: the limit is %d; remove some from the configuration",
            CATALOG_ENTRIES_MAX);
    return true;
}

bool catalog_is_fixed_column(const char *name)
{
    static const char *const fixed[] = {"time", "interval", "kind",    "pid",        "tid",
                                        "name", "flags",    "members", "busiest_pct"};

    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strcasecmp(name, fixed[i]) == 0)
            return true;
    return false;
}

/* A metric's name is a column of the exports and an operand of formulas. */
static bool check_not_reserved(const char *name, struct error *error)
{
    return (!generic_find(name) && !catalog_is_fixed_column(name)) ||
           error_set(error, ERROR_USAGE,
                     "'%s' already names an event or a column; choose another name", name);
}

static bool set_text(char **field, const char *text)
{
    free(*field);
    *field = mem_string(text);
    for (char *tab = *field; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    text_clean(*field);
    return true;
}

static bool set_limit(double *field, const char *text, struct error *error)
{
    char *end;

    *field = strtod(text, &end);
    return (end > text && !*end && isfinite(*field)) ||
           error_set(error, ERROR_USAGE, "'%s' is not a number; write it as in 0.5", text);
}

static bool set_better(struct metric *metric, const char *text, struct error *error)
{
    static const char *const names[] = {"lower", "higher", "neither"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            metric->better = (enum better)i;
            return true;
        }
    }
    return error_set(error, ERROR_USAGE, "better is lower, higher or neither, not '%s'", text);
}

static bool set_decimals(struct metric *metric, const char *text, struct error *error)
{
    uint64_t decimals;

    if (!text_to_count(text, 0, 6, &decimals))
        return error_set(error, ERROR_USAGE, "decimals is a number from 0 to 6, not '%s'", text);
    metric->decimals = (int)decimals;
    return true;
}

static struct metric *add_metric(struct catalog *catalog, const char *name)
{
    struct metric *metric = LIST_PUSH(&catalog->metrics);

    *metric = (struct metric){.formula = mem_string(""),
                              .heading = mem_string(name),
                              .help = mem_string(""),
                              .note = mem_string(""),
                              .advice = mem_string(""),
                              .rest_advice = mem_string(""),
                              .part_of = mem_string(""),
                              .low = NAN,
                              .high = NAN,
                              .decimals = -1};
    text_copy(metric->name, sizeof metric->name, name);
    return metric;
}

static void free_texts(struct metric *metric)
{
    free(metric->formula);
    free(metric->heading);
    free(metric->help);
    free(metric->note);
    free(metric->advice);
    free(metric->rest_advice);
    free(metric->part_of);
}

static void drop_generic(struct metric *metric)
{
    if (metric->generic)
        free_texts(metric->generic);
    free(metric->generic);
    metric->generic = NULL;
}

/* The copy has no thresholds, since its events may mean something else on this processor. */
static void keep_generic(struct metric *metric)
{
    struct metric *copy = mem_alloc(1, sizeof *copy);
    char **texts[] = {&copy->formula, &copy->heading,     &copy->help,   &copy->note,
                      &copy->advice,  &copy->rest_advice, &copy->part_of};

    *copy = *metric;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = mem_string(*texts[i]);
    copy->low = copy->high = NAN;
    metric->generic = copy;
}

bool catalog_set_metric(struct catalog *catalog, const char *name, const char *key,
                        const char *text, struct error *error)
{
    struct metric *metric = find_metric(catalog, name);

    if (!metric) {
        if (!check_new_name(catalog, name, error) || !check_not_reserved(name, error))
            return false;
        metric = add_metric(catalog, name);
    }
    if (strcasecmp(key, "formula") == 0) {
        if (!catalog->in_processor_section)
            drop_generic(metric);
        else if (*metric->note && !metric->generic)
            keep_generic(metric);
        return set_text(&metric->formula, text);
    }
    if (strcasecmp(key, "heading") == 0)
        return set_text(&metric->heading, text);
    if (strcasecmp(key, "help") == 0)
        return set_text(&metric->help, text);
    if (strcasecmp(key, "note") == 0)
        return set_text(&metric->note, text);
    if (strcasecmp(key, "advice") == 0)
        return set_text(&metric->advice, text);
    if (strcasecmp(key, "rest_advice") == 0)
        return set_text(&metric->rest_advice, text);
    if (strcasecmp(key, "part_of") == 0)
        return set_text(&metric->part_of, text);
    if (strcasecmp(key, "low") == 0)
        return set_limit(&metric->low, text, error);
    if (strcasecmp(key, "high") == 0)
        return set_limit(&metric->high, text, error);
    if (strcasecmp(key, "better") == 0)
        return set_better(metric, text, error);
    if (strcasecmp(key, "decimals") == 0)
        return set_decimals(metric, text, error);
    return error_set(error, ERROR_USAGE,
                     "a metric has no key '%s'; it has formula, heading, help, note, low, high, "
                     "better, decimals, advice, rest_advice and part_of",
                     key);
}

bool catalog_set_view(struct catalog *catalog, const char *name, const char *key, const char *text,
                      struct error *error)
{
    struct view *view = find_view(catalog, name);

    if (!view) {
        if (!check_new_name(catalog, name, error))
            return false;
        view = LIST_PUSH(&catalog->views);
        *view = (struct view){.help = mem_string(""),
                              .columns = mem_string(""),
                              .fallback = mem_string(""),
                              .brief_fallback = mem_string("")};
        text_copy(view->name, sizeof view->name, name);
    }
    bool is_columns = strcasecmp(key, "columns") == 0,
         is_fallback = strcasecmp(key, "fallback") == 0;
    if ((is_columns || is_fallback) && view->brief_is_inherited)
        set_text(&view->brief_fallback, "");
    if (is_columns) {
        if (view->fallback_is_inherited) {
            set_text(&view->fallback, "");
            view->avoids_multiplexing = false;
        }
        return set_text(&view->columns, text);
    }
    if (is_fallback) {
        view->fallback_is_inherited = false;
        return set_text(&view->fallback, text);
    }
    if (strcasecmp(key, "brief_fallback") == 0) {
        view->brief_is_inherited = false;
        return set_text(&view->brief_fallback, text);
    }
    if (strcasecmp(key, "help") == 0)
        return set_text(&view->help, text);
    if (strcasecmp(key, "multiplex") == 0) {
        view->avoids_multiplexing = strcasecmp(text, "no") == 0;
        return view->avoids_multiplexing || strcasecmp(text, "yes") == 0 ||
               error_set(error, ERROR_USAGE, "multiplex is yes or no, not '%s'", text);
    }
    if (strcasecmp(key, "bar") == 0)
        return view_bar_parse(&view->bar, text, error);
    return error_set(
        error, ERROR_USAGE,
        "a view has no key '%s'; it has columns, fallback, brief_fallback, multiplex, bar and help",
        key);
}

void catalog_use_brief_fallback(struct catalog *catalog, const char *name)
{
    struct view *view = find_view(catalog, name);

    if (*view->brief_fallback)
        set_text(&view->fallback, view->brief_fallback);
}

bool catalog_set_collector(struct catalog *catalog, const char *name, const char *key,
                           const char *text, struct error *error)
{
    if (strcasecmp(key, "threads") != 0)
        return error_set(error, ERROR_USAGE, "a collector has no key '%s'; it has threads", key);
    for (size_t i = 0; i < catalog->collectors.count; i++)
        if (strcasecmp(catalog->collectors.items[i].name, name) == 0)
            return set_text(&catalog->collectors.items[i].threads, text);
    if (!check_new_name(catalog, name, error))
        return false;
    struct collector *collector = LIST_PUSH(&catalog->collectors);
    collector->threads = NULL;
    text_copy(collector->name, sizeof collector->name, name);
    return set_text(&collector->threads, text);
}

void catalog_collectors(const struct catalog *catalog, struct buffer *patterns)
{
    for (size_t i = 0; i < catalog->collectors.count; i++) {
        char *list = mem_string(catalog->collectors.items[i].threads), *rest = list;
        for (char *pattern; (pattern = strsep(&rest, ","));) {
            pattern = text_trim(pattern);
            buffer_bytes(patterns, pattern, *pattern ? strlen(pattern) + 1 : 0);
        }
        free(list);
    }
}

bool catalog_end_file(struct catalog *catalog, struct error *error)
{
    for (size_t i = 0; i < catalog->metrics.count; i++)
        if (!*catalog->metrics.items[i].formula)
            return error_set(error, ERROR_USAGE, "[metric %s] needs a line 'formula = ...'",
                             catalog->metrics.items[i].name);
    for (size_t i = 0; i < catalog->views.count; i++) {
        if (!*catalog->views.items[i].columns)
            return error_set(error, ERROR_USAGE, "[view %s] needs a line 'columns = ...'",
                             catalog->views.items[i].name);
        catalog->views.items[i].fallback_is_inherited = true;
        catalog->views.items[i].brief_is_inherited = true;
    }
    return wait_rules_end_file(&catalog->waits, error);
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        free_texts(&catalog->metrics.items[i]);
        drop_generic(&catalog->metrics.items[i]);
    }
    for (size_t i = 0; i < catalog->views.count; i++) {
        struct view *view = &catalog->views.items[i];
        free(view->help);
        free(view->columns);
        free(view->fallback);
        free(view->brief_fallback);
    }
    for (size_t i = 0; i < catalog->collectors.count; i++)
        free(catalog->collectors.items[i].threads);
    wait_rules_free(&catalog->waits);
    free(catalog->processors.items);
    free(catalog->events.items);
    free(catalog->collectors.items);
    free(catalog->metrics.items);
    free(catalog->views.items);
    *catalog = (struct catalog){0};
}
