/* libpapi, loaded on demand, and the event sets that the backend's two files make with it. */
#ifndef PPTOP_BACKENDS_PAPI_PAPI_LIBRARY_H
#define PPTOP_BACKENDS_PAPI_PAPI_LIBRARY_H

#include "backends/library.h"
#include "backends/papi/papi.h"

#include <papi.h>

// clang-format off
#define PAPI_FUNCTIONS(each)                                                                       \
    each(PAPI_library_init) each(PAPI_multiplex_init) each(PAPI_strerror)                          \
    each(PAPI_get_component_index) each(PAPI_get_component_info)                                   \
    each(PAPI_enum_event) each(PAPI_get_event_info) each(PAPI_event_name_to_code)                  \
    each(PAPI_create_eventset) each(PAPI_assign_eventset_component) each(PAPI_set_opt)             \
    each(PAPI_set_multiplex) each(PAPI_attach) each(PAPI_add_event) each(PAPI_start)               \
    each(PAPI_read) each(PAPI_stop) each(PAPI_cleanup_eventset) each(PAPI_destroy_eventset)
// clang-format on

/* Valid once papi_probe has succeeded. */
extern struct papi_functions {
    PAPI_FUNCTIONS(LIBRARY_POINTER)
} papi;

/* What each thread's event set holds. */
struct papi_plan {
    struct plan base;
    int events[EVENTS_MAX], codes[EVENTS_MAX]; /* `base.claimed` of each */
    int domain;
    bool multiplexed;
    bool misses_cores; /* on a hybrid, PAPI opens its events on one kind of core */
};

bool papi_probe(struct error *error);
void papi_list(event_visitor *visit, void *context);
/* In any letter case. */
bool papi_find_code(const char *name, int *code);
/* Makes and starts a set for a thread, or with 0 for pptop's own. Returns PAPI's status. */
int papi_start_set(const struct papi_plan *plan, int tid, int *set);
void papi_end_set(int set);

struct plan *papi_make_plan(struct schema *schema, const struct columns *const *columns,
                            size_t columns_count, struct notices *notices);

#endif
