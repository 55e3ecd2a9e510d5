/*
 * The roles of a server's processes, which share one name and differ only in their titles. A role
 * comes from a fixed list and holds nothing else of the title, so any file may have it.
 */
#ifndef PPTOP_COLLECT_TARGETS_SERVER_ROLE_H
#define PPTOP_COLLECT_TARGETS_SERVER_ROLE_H

#include <stdbool.h>

/* Whether the title of a process with that name is worth reading. */
bool server_role_is_possible(const char *name);
/* Such as "nginx: worker"; "" if the title tells none. */
const char *server_role_of_title(const char *title);

#endif
