#include "io/bench/rowset.h"

#include "io/export/interval_csv.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Takes over `json`. */
static void put_json(struct buffer *out, json_t *json, size_t flags)
{
    char *text = json_dumps(json, flags | JSON_ENCODE_ANY);

    buffer_text(out, text ? text : "null");
    free(text);
    json_decref(json);
}

void rowset_begin(struct rowset *rowset, json_t *about, const struct notices *notices)
{
    json_t *notes = json_array();

    for (size_t i = 0; i < notices->count; i++)
        json_array_append_new(notes, json_string(notices->items[i]));
    json_object_set_new(about, "notices", notes);
    if (!rowset->json) {
        json_decref(about);
        return;
    }
    /* The rows are written one by one, as a tree of them all could take gigabytes. */
    buffer_char(rowset->out, '{');
    put_json(rowset->out, about, JSON_EMBED);
    buffer_text(rowset->out, ", \"rows\": [");
}

static void start_cell(struct rowset *rowset, const char *key)
{
    const char *separator = rowset->cells++ == 0 ? "" : rowset->json ? ", " : ",";

    buffer_text(&rowset->row, separator);
    if (rowset->json) {
        put_json(&rowset->row, json_string(key), 0);
        buffer_text(&rowset->row, ": ");
    } else if (rowset->rows == 0) {
        buffer_text(&rowset->header, separator);
        csv_text(&rowset->header, key);
    }
}

void rowset_text(struct rowset *rowset, const char *key, const char *text)
{
    start_cell(rowset, key);
    if (rowset->json)
        put_json(&rowset->row, text && *text ? json_string(text) : json_null(), 0);
    else if (text)
        csv_text(&rowset->row, text);
}

void rowset_number(struct rowset *rowset, const char *key, double number)
{
    start_cell(rowset, key);
    if (isfinite(number))
        buffer_number(&rowset->row, number);
    else if (rowset->json)
        buffer_text(&rowset->row, "null");
}

void rowset_end_row(struct rowset *rowset)
{
    const char *row = buffer_string(&rowset->row);

    if (rowset->json)
        buffer_format(rowset->out, "%s\n{%s}", rowset->rows ? "," : "", row);
    else if (rowset->rows == 0)
        buffer_format(rowset->out, "%s\n%s\n", buffer_string(&rowset->header), row);
    else
        buffer_format(rowset->out, "%s\n", row);
    rowset->rows++;
    rowset->cells = rowset->row.length = 0;
}

void rowset_change(struct rowset *rowset, const struct change *change)
{
    rowset_number(rowset, "change_pct", change->pct);
    rowset_number(rowset, "ci_low_pct", change->low_pct);
    rowset_number(rowset, "ci_high_pct", change->high_pct);
}

void rowset_params(struct rowset *rowset, const struct provenance *about)
{
    struct buffer text = {0};

    for (size_t i = 0; i < about->param_count; i++)
        buffer_format(&text, "%s%s=%s", i ? " " : "", about->params[i].key, about->params[i].value);
    rowset_text(rowset, "params", buffer_string(&text));
    buffer_free(&text);
}

void rowset_provenance(struct rowset *rowset, const struct provenance *about)
{
    char key[128];

    if (!rowset->json && about->label)
        rowset_text(rowset, "label", about->label);
    for (size_t i = 0; !rowset->json && i < about->param_count; i++) {
        snprintf(key, sizeof key, "param_%s", about->params[i].key);
        rowset_text(rowset, key, about->params[i].value);
    }
}

void rowset_end(struct rowset *rowset)
{
    buffer_text(rowset->out, rowset->json ? "\n]}\n" : "");
    buffer_free(&rowset->header);
    buffer_free(&rowset->row);
}

json_t *rowset_describe(const struct results *results)
{
    const struct provenance *about = &results->about;
    json_t *params = json_object();

    for (size_t i = 0; i < about->param_count; i++)
        json_object_set_new(params, about->params[i].key, json_string(about->params[i].value));
    return json_pack("{s:s?, s:s?, s:o, s:s?, s:I}", "command", about->command, "label",
                     about->label, "params", params, "processor", about->processor, "runs",
                     (json_int_t)results->runs);
}
