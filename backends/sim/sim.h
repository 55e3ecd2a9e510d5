/* What the files of the simulating backend share. */
#ifndef PPTOP_BACKENDS_SIM_SIM_H
#define PPTOP_BACKENDS_SIM_SIM_H

#include "backends/backend.h"

/* As simulation.c tells callgrind. */
#define SIM_PROCESSOR "simulated: 32 KiB 8-way L1i and L1d, 8 MiB 16-way LLC, 64-byte lines"

/* A bit for each `enum cost` that adds up to the event; 0 if it is not simulated. */
unsigned sim_costs(const struct event *event);

#endif
