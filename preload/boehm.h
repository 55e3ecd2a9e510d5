/* Marks the collections of the Boehm collector, which need no marker in the program. */
#ifndef PPTOP_PRELOAD_BOEHM_H
#define PPTOP_PRELOAD_BOEHM_H

/* Installs the hook, if the program is linked with the collector. */
void boehm_install_hook(void);

#endif
