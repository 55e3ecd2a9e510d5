/* What becomes of a thread's open regions when it ends or forks. */
#ifndef PPTOP_PRELOAD_REGIONS_H
#define PPTOP_PRELOAD_REGIONS_H

void regions_on_thread_exit(void);
void regions_on_fork_child(void);

#endif
