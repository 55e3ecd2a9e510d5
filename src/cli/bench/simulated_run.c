#include "cli/bench/simulated_run.h"

#include "backends/sim/simulation.h"

#include <string.h>

static void serve(void *simulation)
{
    simulation_serve(simulation);
}

int simulated_run(struct session *session, struct stack_table *functions, struct listener listener)
{
    struct selection *selection = session->selection;
    struct simulation *simulation =
        simulation_new(&selection->schema, session->target.program, functions, &session->failure);

    session->failed = !simulation;
    if (!simulation)
        return (int)session->failure.kind;
    struct loop_handler handler = {serve, simulation};
    struct launch_request request = {.argv = simulation_command(simulation),
                                     .adopts_orphans = session->target.timeout_ns};
    memcpy(request.streams, session->streams, sizeof request.streams);
    loop_watch(&session->loop, simulation_fd(simulation), &handler);
    loop_timer_set(&session->deadline, session->target.timeout_ns, 0);
    int status = session_run_unmeasured(session, &request);
    loop_unwatch(&session->loop, simulation_fd(simulation));
    if (!session->failed) {
        const struct tick tick = {simulation_frame(simulation, &selection->notices),
                                  .is_last = true};
        session->failed = !listener.take(listener.context, &tick, &session->failure);
    }
    simulation_free(simulation);
    return session->failed ? (int)session->failure.kind : status;
}
