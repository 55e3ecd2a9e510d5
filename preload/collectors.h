/* Garbage collectors that are found without any marker in the program. */
#ifndef PPTOP_PRELOAD_COLLECTORS_H
#define PPTOP_PRELOAD_COLLECTORS_H

/* Hooks the Boehm collector, if the program is linked with it. */
void collectors_hook(void);
/* A thread has been given this name. */
void collectors_note_name(const char *name);

#endif
