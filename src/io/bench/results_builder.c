#include "io/bench/results_builder.h"

#include "core/memory.h"
#include "io/config.h"
#include "io/recording/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char param_prefix[] = "param:";

void results_builder_close(struct results_builder *builder)
{
    interval_free(builder->last);
    builder->last = NULL;
    model_free(&builder->model);
}

static void end_pass(struct results_builder *builder, uint64_t pass, uint64_t passes, int status)
{
    results_take_model(builder->results, builder->columns, &builder->model, builder->last,
                       builder->per_thread, passes > 1 ? pass : 0);
    if (pass >= passes)
        results_keep_run(builder->results, builder->columns, status);
    results_builder_close(builder);
}

void results_builder_frame(struct results_builder *builder, const struct frame *frame,
                           uint64_t pass, const struct recorded_measure *measures, size_t count)
{
    uint64_t passes = 0;
    int64_t status = 0;

    if (!builder->last)
        model_init(&builder->model, builder->columns->schema);
    interval_free(builder->last);
    builder->last = model_apply(&builder->model, frame);
    if (builder->results->is_simulated)
        function_costs_add(&builder->results->functions, &frame->stacks);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(measures[i].name, MEASURE_PASSES) == 0)
            passes = (uint64_t)measures[i].value;
        else if (strcmp(measures[i].name, MEASURE_STATUS) == 0)
            builder->status = status = measures[i].value;
        else
            results_take_total(builder->results, measures[i].name, (double)measures[i].value);
    }
    if (passes > 0)
        end_pass(builder, pass, passes, (int)status);
}

void results_builder_record_provenance(struct recorder *recorder, const struct provenance *about)
{
    char key[RECORDING_KEY_MAX];

    if (about->label)
        recorder_fact(recorder, "label", about->label);
    for (size_t i = 0; i < about->param_count; i++) {
        snprintf(key, sizeof key, "%s%s", param_prefix, about->params[i].key);
        recorder_fact(recorder, key, about->params[i].value);
    }
}

static void read_provenance(struct provenance *about, const struct reader *reader)
{
    for (size_t i = 0; i < reader->facts.count; i++) {
        const struct fact *fact = &reader->facts.items[i];
        char **field = strcmp(fact->key, "command") == 0     ? &about->command
                       : strcmp(fact->key, "label") == 0     ? &about->label
                       : strcmp(fact->key, "processor") == 0 ? &about->processor
                                                             : NULL;
        if (field && *fact->text)
            provenance_set(field, fact->text);
        else if (strncmp(fact->key, param_prefix, strlen(param_prefix)) == 0)
            provenance_add_param(about, fact->key + strlen(param_prefix), fact->text);
    }
}

/* From the first frame, which has been read. */
static bool read_runs(struct reader *reader, struct results_builder *builder, struct error *error)
{
    enum reader_result result = READER_FRAME;

    results_init(builder->results, builder->columns);
    for (; result == READER_FRAME; result = reader_next(reader, error)) {
        if (reader->starts_run)
            results_builder_close(builder);
        results_builder_frame(builder, &reader->frame, reader->at.pass, reader->measures.items,
                              reader->measures.count);
    }
    if (result == READER_END && builder->last && reader->at.run == 0)
        end_pass(builder, 1, 1, 0);
    results_builder_close(builder);
    read_provenance(&builder->results->about, reader);
    results_finish(builder->results);
    return result == READER_END;
}

bool results_builder_load(struct results *results, const char *path, bool per_thread,
                          struct notices *notices, struct error *error)
{
    struct reader *reader = mem_alloc(1, sizeof *reader);
    struct schema *schema = mem_alloc(1, sizeof *schema);
    struct catalog catalog = {0};
    struct columns *columns = NULL;
    enum reader_result first = reader_open(reader, path, schema, notices, error)
                                   ? reader_next(reader, error)
                                   : READER_FAILED;
    bool ok = first == READER_END;

    if (first == READER_FRAME && config_load(&catalog, "/dev/null", error)) {
        reader_define_metrics(reader, &catalog);
        columns = reader_columns(reader, &catalog, error);
    }
    struct results_builder builder = {
        .results = results, .columns = columns, .per_thread = per_thread};
    if (columns)
        ok = read_runs(reader, &builder, error);
    if (builder.status)
        notices_add(notices,
                    "in %s the program failed with status %" PRId64
                    ", so its figures may be of work left undone; record it again",
                    path, builder.status);
    columns_free(columns);
    catalog_free(&catalog);
    reader_close(reader);
    free(reader);
    free(schema);
    return ok &&
           (results->runs > 0 ||
            error_set(error, ERROR_USAGE,
                      "%s holds no finished run; make it again with 'pptop stat --record'", path));
}
