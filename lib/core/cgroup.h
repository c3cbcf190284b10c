/* A container's CPU quota, which does not show in the set of cores that a process may run on. */
#ifndef BCAT_CORE_CGROUP_H
#define BCAT_CORE_CGROUP_H

#include <stddef.h>

/* The least quota of the process's cgroup and those above it, of version 1 or 2, in cores rounded
 * up. SIZE_MAX if there is none or it cannot be read. Every path is put after `root`, which is ""
 * outside of tests. */
size_t bcat__cpu_quota(const char *root);

#endif
