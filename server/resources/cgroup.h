/* The tightest limits of a process's control groups and their ancestors, in v1 or v2. */
#pragma once

/* INFINITY where there is none. */
typedef struct {
    double memory, cores;
} cgroup_limits;

/* `membership` is a file such as /proc/self/cgroup, and `mount` a folder such as /sys/fs/cgroup. */
cgroup_limits cgroup_read_limits(const char *membership, const char *mount);
