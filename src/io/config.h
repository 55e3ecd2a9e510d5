/* Reads the definitions of the catalog from INI text. */
#ifndef PPTOP_IO_CONFIG_H
#define PPTOP_IO_CONFIG_H

#include "core/events/catalog.h"

/*
 * Loads the built-in definitions, then the user's. With a NULL `path` those are in
 * $XDG_CONFIG_HOME/pptop/pptop.ini, which need not exist.
 */
bool config_load(struct catalog *catalog, const char *path, struct error *error);
/* Loads the built-in wait rules, if they were deferred. A user's own rule does so too. */
void config_load_waits(struct catalog *catalog);
/* `origin` names the text in errors. */
bool config_parse(struct catalog *catalog, const char *text, const char *origin,
                  struct error *error);

#endif
