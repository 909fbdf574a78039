/* libuv 1.44 reads only the memory limit of version 1, and only at the root of its mount. */
#include "server/resources/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Word `index` of a file. "max", -1 and a missing file all mean that there is no limit. */
static double read_limit(const char *folder, const char *name, int index)
{
    char path[PATH_MAX + 32], words[2][32] = {"", ""};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    double limit =
        fscanf(file, "%31s %31s", words[0], words[1]) > index ? strtod(words[index], NULL) : 0;
    fclose(file);
    return limit > 0 ? limit : INFINITY;
}

static void tighten(cgroup_limits *limits, const char *folder)
{
    double memory =
        fmin(read_limit(folder, "memory.max", 0), read_limit(folder, "memory.limit_in_bytes", 0));
    double quota =
        fmin(read_limit(folder, "cpu.max", 0), read_limit(folder, "cpu.cfs_quota_us", 0));
    double period =
        fmin(read_limit(folder, "cpu.max", 1), read_limit(folder, "cpu.cfs_period_us", 0));
    limits->memory = fmin(limits->memory, memory);
    if (isfinite(period))
        limits->cores = fmin(limits->cores, quota / period);
}

cgroup_limits cgroup_read_limits(const char *membership, const char *mount)
{
    cgroup_limits limits = {INFINITY, INFINITY};
    FILE *file = fopen(membership, "r");
    if (!file)
        return limits;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
        char *rest = line, folder[PATH_MAX];
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        /* A container often sees its own group as the root, which this reaches last. */
        for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group);
            tighten(&limits, folder);
        }
    }
    fclose(file);
    return limits;
}
