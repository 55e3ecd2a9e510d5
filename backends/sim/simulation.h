/* One run of a program under callgrind: the command that starts it, and the frame that it gives. */
#ifndef PPTOP_BACKENDS_SIM_SIMULATION_H
#define PPTOP_BACKENDS_SIM_SIMULATION_H

#include "core/events/event.h"
#include "core/rows/frame.h"

struct simulation;

/* The functions are added to `functions`, which must outlive the frame. NULL after an error. */
struct simulation *simulation_new(const struct schema *schema, char *const *program,
                                  struct stack_table *functions, struct error *error);
char *const *simulation_command(const struct simulation *simulation);
/*
 * Call simulation_serve whenever this is readable: after an exec, callgrind uses the same file
 * names again.
 */
int simulation_fd(const struct simulation *simulation);
void simulation_serve(struct simulation *simulation);
/* After the run. The frame has no time; its stacks are the functions, weighed by instructions. */
const struct frame *simulation_frame(struct simulation *simulation, struct notices *notices);
void simulation_free(struct simulation *simulation);

#endif
