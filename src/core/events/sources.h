/* The backends. */
#ifndef PPTOP_CORE_EVENTS_SOURCES_H
#define PPTOP_CORE_EVENTS_SOURCES_H

/*
 * In the order in which they are offered an event. The second word is the name in --backend and in
 * recordings, and a file under backends/ defines `WORD_backend`.
 */
#define EACH_SOURCE(each) each(SIM, sim) each(PAPI, papi) each(PERF, perf) each(PROC, proc)

#define SOURCE_CONSTANT(constant, word) SOURCE_##constant,
#define SOURCE_WORD(constant, word) #word,

enum event_source { EACH_SOURCE(SOURCE_CONSTANT) SOURCES, SOURCE_NONE = SOURCES };

#endif
