#include "collect/targets/server_role.h"

#include "core/memory.h"

#include <fnmatch.h>
#include <string.h>

/*
 * The first match counts. PostgreSQL puts its cluster's name, if it has one, before the role, and
 * titles a client's backend "USER DATABASE HOST(PORT) ACTIVITY".
 */
static const struct {
    const char *title, *role;
} roles[] = {
    {"nginx: master process*", "nginx: master"},
    {"nginx: worker process*", "nginx: worker"},
    {"nginx: cache manager process*", "nginx: cache manager"},
    {"nginx: cache loader process*", "nginx: cache loader"},
    {"postgres:* walsender *", "postgres: walsender"},
    {"postgres: * * \\[local]*", "postgres: client backend"},
    {"postgres: * * *([0-9]*)*", "postgres: client backend"},
    {"postgres:* parallel worker *", "postgres: parallel worker"},
    {"postgres:* autovacuum launcher*", "postgres: autovacuum launcher"},
    {"postgres:* autovacuum worker*", "postgres: autovacuum worker"},
    {"postgres:* logical replication launcher*", "postgres: logical replication launcher"},
    {"postgres:* logical replication *worker*", "postgres: logical replication worker"},
    {"postgres:* background writer*", "postgres: background writer"},
    {"postgres:* checkpointer*", "postgres: checkpointer"},
    {"postgres:* walwriter*", "postgres: walwriter"},
    {"postgres:* walreceiver*", "postgres: walreceiver"},
    {"postgres:* walsummarizer*", "postgres: walsummarizer"},
    {"postgres:* io worker*", "postgres: io worker"},
    {"postgres:* stats collector*", "postgres: stats collector"},
    {"postgres:* archiver*", "postgres: archiver"},
    {"postgres:* logger*", "postgres: logger"},
    {"postgres:* startup*", "postgres: startup"},
};

bool server_role_is_possible(const char *name)
{
    return strcmp(name, "nginx") == 0 || strcmp(name, "postgres") == 0 ||
           strcmp(name, "postmaster") == 0;
}

const char *server_role_of_title(const char *title)
{
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (fnmatch(roles[i].title, title, 0) == 0)
            return roles[i].role;
    return "";
}
