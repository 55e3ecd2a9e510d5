/* Configuration files, and the columns of each view and metric that one defines. */
#include "io/config.h"
#include "core/events/columns.h"
#include "fuzzing.h"

static void make_columns(const struct catalog *catalog, const char *list)
{
    static struct schema schema;
    struct error error;

    schema_init(&schema);
    columns_free(columns_create(&schema, catalog, &(struct column_request){.view = list}, &error));
}

static void fuzz_text(const char *text)
{
    struct catalog catalog = {0};
    struct error error;

    catalog_set_metric(&catalog, "cpu_pct", "formula", "task-clock", &error);
    if (config_parse(&catalog, text, "input", &error)) {
        for (size_t i = 0; i < catalog.views.count; i++)
            make_columns(&catalog, catalog.views.items[i].columns);
        for (size_t i = 0; i < catalog.metrics.count; i++)
            make_columns(&catalog, catalog.metrics.items[i].name);
    } else {
        assert(strncmp(error.text, "input", 5) == 0);
    }
    catalog_free(&catalog);
}
