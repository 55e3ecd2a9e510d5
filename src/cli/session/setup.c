/* Opens and closes a session, and decides what it counts. session.c runs it. */
#include "cli/session/session.h"
#include "collect/launch/regions.h"
#include "io/export/exit_summary.h"

#include <stdlib.h>
#include <string.h>

/* Wants the events that are counted whatever the columns are. */
static bool want_unseen(struct session *session, struct error *error)
{
    const struct target *target = &session->target;
    struct schema *schema = &session->selection->schema;

    /* Sampling the waits of every process would cost too much. */
    if (session->outputs.intervals && outputs_have_document(&session->outputs) &&
        !target->query.all && !overview_want(schema, error))
        return false;
    return (!target->program || target->follow.no_preload || regions_want(schema, error)) &&
           ((!target->program && !session->is_benchmark) || exit_summary_want(schema, error));
}

bool session_load(struct session *session, struct error *error)
{
    struct selection *selection = session->selection;

    if (selection->backend == BACKEND_SIM && !session->is_benchmark)
        return error_set(error, ERROR_USAGE,
                         "--backend sim counts whole runs; use it with stat, compare or fit");
    if (!session->target.recording)
        return selection_load(selection, error) && selection_resolve(selection, error) &&
               target_prepare(&session->target, selection, error) && want_unseen(session, error);
    session->input = replay_input_open(session->target.recording, selection, false, error);
    if (!session->input)
        return false;
    session->selection = &session->input->selection;
    options_note_unused(&session->selection->notices,
                        "no-children no-preload alloc backend freq stack-size no-inline debuginfod",
                        "on a recording; give it when recording");
    return true;
}

/* A recording has ids without the word before them. */
static const char *attached_to(const struct target *target, struct buffer *text)
{
    target_describe(target, text);
    return buffer_string(text) +
           (process_query_is_given(&target->query) ? 0 : strcspn(text->data, "0123456789"));
}

bool session_open(struct session *session, struct error *error)
{
    const struct target *target = &session->target;
    struct selection *selection = session->selection;
    struct outputs *outputs = &session->outputs;

    if (target->recording && (outputs->record_path || target->timeout_ns))
        return error_set(error, ERROR_USAGE,
                         "%s is for live measuring, not for a recording; leave it out",
                         outputs->record_path ? "--record" : "--timeout");
    outputs->keeps_old = target->recording || session->is_benchmark;
    if (!outputs_open(outputs, error) || !outputs_spare(outputs, selection->config, error) ||
        !outputs_spare(outputs, target->recording, error) ||
        !outputs_spare_program(outputs, target->program, error))
        return false;
    output_options_note_unused(outputs, &selection->notices);
    if (!session->is_benchmark)
        outputs_listen(outputs, selection->columns, &selection->notices, &session->listeners);
    if (target->recording) {
        outputs->facts.schema = &selection->schema;
        run_facts_of_recording(&outputs->facts, &session->input->player.reader);
        return true;
    }
    session->stacks.sampler.no_children = target->follow.no_children;
    session->unwinder = unwinder_new(&session->stacks.unwinder, &selection->notices);
    session->waits.context = (struct wait_context){
        &selection->catalog.waits, .unwinder = session->unwinder, .notices = &selection->notices};
    session->waits.is_benchmark = session->is_benchmark;
    session->sampler =
        sampler_new(&session->stacks.sampler, session->unwinder, &selection->notices);
    if (session->stacks.wanted && !sampler_reserve(session->sampler, target->program, error) &&
        !session_do_without_stacks(session, error))
        return false;
    if (!session->chain) {
        session->chain = &selection->chain;
        chain_plan(session->chain, (const struct columns *const[]){selection->columns}, 1);
    }
    struct buffer attached = {0};
    const struct origin origin = {.backend = chain_name(&selection->chain),
                                  .program = target->program,
                                  .attached = attached_to(target, &attached),
                                  .has_stacks = session->stacks.wanted,
                                  .interval_ns = session->is_benchmark ? 0 : session->interval_ns};
    outputs_begin_recording(outputs, selection->columns, &origin);
    /* A benchmark's report names its commands itself. */
    if (outputs_have_document(outputs) || process_query_is_given(&target->query))
        run_facts_of_origin(&outputs->facts, session->is_benchmark
                                                 ? &(struct origin){.backend = origin.backend}
                                                 : &origin);
    buffer_free(&attached);
    session->model = &session->live_model;
    model_init(session->model, &selection->schema);
    return session_open_loop(session, error);
}

bool session_count_columns(struct session *session, const struct columns *columns,
                           struct error *error)
{
    struct schema *schema = &session->selection->schema;
    const struct columns *const needed[] = {columns, session->selection->columns};
    size_t count = session->outputs.count > 0 || session->outputs.record_path ? 2 : 1;

    for (size_t i = 0; i < schema->count; i++)
        schema->plans[i].wanted = i == EVENT_TASK_CLOCK;
    for (size_t i = 0; i < count; i++)
        columns_want(needed[i]);
    bool ok = want_unseen(session, error);
    monitor_replan(session->monitor, needed, count);
    struct thread_table *threads = monitor_threads(session->monitor);
    waits_follow_plans(&session->waits, threads, thread_table_now(threads));
    return ok;
}

void session_close(struct session *session)
{
    loop_timer_close(&session->loop, &session->deadline);
    loop_close(&session->loop);
    outputs_close(&session->outputs);
    interval_free(session->latest);
    model_free(&session->live_model);
    frame_free(&session->held);
    free(session->listeners.items);
    process_details_free(&session->details);
    sampler_free(session->sampler);
    waits_free(&session->waits);
    unwinder_free(session->unwinder);
    if (session->input)
        replay_input_close(session->input);
    else
        selection_free(session->selection);
}
