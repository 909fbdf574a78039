#include "server/resources/machine.h"

#include <math.h>
#include <sched.h>
#include <uv.h>

#include "server/resources/cgroup.h"

static cgroup_limits own_limits(void)
{
    return cgroup_read_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

size_t machine_memory(void)
{
    return (size_t)fmin((double)uv_get_total_memory(), own_limits().memory);
}

size_t machine_cores(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (size_t)fmin(count, ceil(own_limits().cores));
}
