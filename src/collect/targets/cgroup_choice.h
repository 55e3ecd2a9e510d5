/* Finds the cgroup that a user means by a path, a systemd unit or a container's id. */
#ifndef PPTOP_COLLECT_TARGETS_CGROUP_CHOICE_H
#define PPTOP_COLLECT_TARGETS_CGROUP_CHOICE_H

#include "collect/targets/cgroup_paths.h"
#include "core/error.h"

/*
 * Each sets `path` to the one of `paths` that is meant. If there is none, or more than one, the
 * error lists what is near.
 */
typedef bool cgroup_chooser(const struct cgroup_paths *paths, const char *typed,
                            char path[PATH_MAX], struct error *error);
cgroup_chooser cgroup_choose_path, cgroup_choose_unit, cgroup_choose_container;

#endif
