#include "server/resources/cgroup.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/unit.h"

static int enter_new_folder(void **state)
{
    char *folder = *state = strdup("/tmp/opserve-cgroup-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    return remove(path);
}

static int remove_folder(void **state)
{
    int failed = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = strndup(path, slash - path);
        mkdir(folder, 0700);
        free(folder);
    }
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    put("membership", "0::/pods/a\n");
    put("pods/a/memory.max", "max\n");
    put("pods/a/cpu.max", "150000 100000\n");
    put("pods/memory.max", "536870912\n");
    put("pods/cpu.max", "max 100000\n");
    cgroup_limits limits = cgroup_read_limits("membership", ".");
    assert_true(limits.memory == 536870912 && limits.cores == 1.5);
}

static void version_1_in_a_container_that_sees_its_group_as_the_root(void **state)
{
    put("membership", "5:memory:/docker/f00\n3:cpu,cpuacct:/docker/f00\n1:name=systemd:/\n");
    put("memory/memory.limit_in_bytes", "268435456\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    cgroup_limits limits = cgroup_read_limits("membership", ".");
    assert_true(limits.memory == 268435456 && limits.cores == 4);
}

static void no_limit_is_infinite(void **state)
{
    assert_true(isinf(cgroup_read_limits("missing", ".").memory));
    put("membership", "1:cpu:/\nnonsense\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    cgroup_limits limits = cgroup_read_limits("membership", ".");
    assert_true(isinf(limits.memory) && isinf(limits.cores));
}

#define IN_NEW_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_NEW_FOLDER(version_2_takes_the_tightest_ancestor),
        IN_NEW_FOLDER(version_1_in_a_container_that_sees_its_group_as_the_root),
        IN_NEW_FOLDER(no_limit_is_infinite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
