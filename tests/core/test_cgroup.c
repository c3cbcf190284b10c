/* CPU quotas, read from copies of the kernel's files. */
#include "core/cgroup.h"
#include "core/control.h"
#include "support/support.h"

#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>

#define MOUNT_2(mounted, place)                                                                    \
    "30 25 0:26 " mounted " " place " rw shared:4 - cgroup2 cgroup2 rw\n"
#define MOUNT_1(mounted, place, options)                                                           \
    "31 25 0:27 " mounted " " place " rw,relatime - cgroup cgroup rw," options "\n"
#define NONE SIZE_MAX

static const struct {
    size_t cores;
    const char *groups, *mounts;
    const char *files[4][2];
} SYSTEMS[] = {
    /* A container in a namespace of its own, without a quota and with several. */
    {NONE, "0::/\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "max 100000\n"}}},
    {2, "0::/\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "200000 100000\n"}}},
    {3, "0::/\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "105000 50000\n"}}},
    {1, "0::/\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "1000 100000\n"}}},
    /* The least of nested quotas counts, and those of other groups do not. */
    {3,
     "0::/a/b/c\n",
     MOUNT_2("/", "/cg"),
     {{"cg/a/b/c/cpu.max", "800000 100000\n"},
      {"cg/a/cpu.max", "300000 100000\n"},
      {"cg/a/d/cpu.max", "100000 100000\n"},
      {"cpu.max", "100000 100000\n"}}},
    /* Version 1 has the controller, in a container that sees its own group as the top. */
    {4,
     "5:cpuset:/other\n3:cpu,cpuacct:/docker/x/job\n0::/\n",
     MOUNT_2("/", "/unified") MOUNT_1("/", "/cpuset", "cpuset")
         MOUNT_1("/docker/x", "/cpu", "cpu,cpuacct"),
     {{"cpu/job/cpu.cfs_quota_us", "-1\n"},
      {"cpu/cpu.cfs_quota_us", "400000\n"},
      {"cpu/cpu.cfs_period_us", "100000\n"},
      {"unified/cpu.max", "100000 100000\n"}}},
    {5,
     "1:name=systemd:/\n0::/a b:c\n",
     MOUNT_2("/a\\040b:c", "/c\\040g"),
     {{"c g/cpu.max", "500000 100000\n"}}},
    /* What is mounted is not our group. */
    {NONE, "0::/ab\n", MOUNT_2("/a", "/cg"), {{"cg/cpu.max", "1 1\n"}, {"cgb/cpu.max", "1 1\n"}}},
    {NONE, "0::/../a\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "1 1\n"}}},
    {NONE, "0::/\n", MOUNT_2("/", "/cg"), {{"cg/cpu.max", "100000 0\n"}}},
    {NONE, "nonsense\n", "nonsense\n"},
    {NONE},
};

static void write_file(const char *root, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    FILE *file = fopen(path, "a");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

START_TEST(the_quota_is_the_least_above_the_process)
{
    char root[] = "/tmp/bayescat-test-XXXXXX", long_line[5000];
    ck_assert_ptr_nonnull(mkdtemp(root));
    if (SYSTEMS[_i].groups) {
        snprintf(long_line, sizeof long_line, "1 0 0:1 / / rw - overlay overlay %04900d\n", 0);
        write_file(root, "proc/self/cgroup", SYSTEMS[_i].groups);
        write_file(root, "proc/self/mountinfo", long_line);
        write_file(root, "proc/self/mountinfo", SYSTEMS[_i].mounts);
    }
    for (size_t i = 0; i < COUNT(SYSTEMS->files) && SYSTEMS[_i].files[i][0]; i++)
        write_file(root, SYSTEMS[_i].files[i][0], SYSTEMS[_i].files[i][1]);
    size_t cores = bcat__cpu_quota(root);
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    ck_assert_uint_eq(cores, SYSTEMS[_i].cores);
}
END_TEST

START_TEST(only_the_default_thread_count_heeds_cores_and_quota)
{
    cpu_set_t cores;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cores, &cores), 0);
    size_t usable = (size_t)fmin(CPU_COUNT(&cores), (double)bcat__cpu_quota(""));
    ck_assert_uint_eq(bcat__thread_count(nullptr, 5000, false), usable);
    ck_assert_uint_eq(bcat__thread_count(&(bcat_control){.threads = 999}, 5000, false), 999);
}
END_TEST

RUN_TESTS({the_quota_is_the_least_above_the_process, nullptr, COUNT(SYSTEMS)},
          {only_the_default_thread_count_heeds_cores_and_quota})
