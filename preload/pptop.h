/*
 * Markers for pptop: measure parts of a program in place. Build with `pkg-config pptop`.
 *
 * Without pptop the calls do nothing. With -DPPTOP_DISABLE they are erased, their arguments are
 * not evaluated, and no library is needed. No call changes errno.
 */
#ifndef PPTOP_H
#define PPTOP_H

#include <stdint.h>

#ifdef PPTOP_DISABLE

#define pptop_region_begin(name) ((void)sizeof(!(name)))
#define pptop_region_end(name) ((void)sizeof(!(name)))
#define pptop_region_units(units) ((void)sizeof(!(units)))
#define pptop_gc_begin() ((void)0)
#define pptop_gc_end() ((void)0)

#else

#ifdef __cplusplus
extern "C" {
#endif

/* Regions nest within a thread. The name is copied; end a region with the name that began it. */
void pptop_region_begin(const char *name);
void pptop_region_end(const char *name);
/* Adds to the work done by the innermost open region: bytes, elements, requests. */
void pptop_region_units(uint64_t units);

/* Bracket one garbage collection, on the thread that does it. */
void pptop_gc_begin(void);
void pptop_gc_end(void);

#ifdef __cplusplus
}
#endif

#endif
#endif
