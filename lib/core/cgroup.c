#include "core/cgroup.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdint.h>
#include <stdio.h>

enum { LINE_SIZE = 2048, MOST_FIELDS = 24 };

static FILE *open_in(const char *folder, const char *name)
{
    char path[LINE_SIZE];
    return bcat__format(path, sizeof path, "%s/%s", folder, name) < sizeof path ? fopen(path, "re")
                                                                                : nullptr;
}

/* Passes over lines that do not fit, such as those of a mount with many layers. */
static bool next_line(FILE *file, char line[LINE_SIZE])
{
    for (bool is_start = true; file && fgets(line, LINE_SIZE, file);) {
        char *end = strchr(line, '\n');
        if (end && is_start) {
            *end = '\0';
            return true;
        }
        is_start = end;
    }
    return false;
}

/* Reads up to two whole numbers. What is no number, as "max" is not, gives 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char line[LINE_SIZE], *rest = line;
    FILE *file = open_in(folder, name);
    bool found = next_line(file, line);
    for (size_t i = 0; i < 2; i++)
        numbers[i] = found ? strtoll(rest, &rest, 10) : 0;
    if (file)
        fclose(file);
}

static size_t quota_in(const char *folder, bool version_2)
{
    long long numbers[3]; /* The quota, and then its period. */
    read_numbers(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (numbers[0] > 0 && !version_2)
        read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    return numbers[0] > 0 && numbers[1] > 0 ? (size_t)((numbers[0] - 1) / numbers[1] + 1)
                                            : SIZE_MAX;
}

static bool lists_cpu(const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen("cpu") && strncmp(list, "cpu", length) == 0)
            return true;
    }
    return false;
}

/* Finds the path of the cgroup that governs CPU time. Lines are such as "3:cpu,cpuacct:/a/b", and
 * "0::/a/b" for version 2, which has the controller only if version 1 does not. */
static bool find_group(const char *root, char group[LINE_SIZE], bool *version_2)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    *group = '\0';
    *version_2 = true;
    for (char line[LINE_SIZE]; *version_2 && next_line(file, line);) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path && (!*controllers || lists_cpu(controllers))) {
            memcpy(group, path, strlen(path) + 1);
            *version_2 = !*controllers;
        }
    }
    if (file)
        fclose(file);
    return *group == '/' && strncmp(group, "/..", 3) != 0; /* That is outside our namespace. */
}

/* The kernel writes a space or a backslash in a mount's path as \040 or \134. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *at = text; *at; to++) {
        bool escaped = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *to = (char)(escaped ? (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0') : *at);
        at += escaped ? 4 : 1;
    }
    *to = '\0';
    return text;
}

/* A line of mountinfo has the part of the hierarchy that is mounted, and where, as its fourth and
 * fifth fields. It ends with the type, the source and the options. */
static size_t quota_under_mount(const char *root, char *line, const char *group, bool version_2)
{
    char *fields[MOST_FIELDS];
    size_t count = 0;
    while (line && count < MOST_FIELDS)
        fields[count++] = strsep(&line, " ");
    if (count < 10 || strcmp(fields[count - 3], version_2 ? "cgroup2" : "cgroup") != 0 ||
        !(version_2 || lists_cpu(fields[count - 1])))
        return SIZE_MAX;
    const char *mounted = unescape(fields[3]), *place = unescape(fields[4]);
    size_t above = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted), quota = SIZE_MAX;
    char folder[LINE_SIZE];
    if (strncmp(group, mounted, above) != 0 || (group[above] && group[above] != '/') ||
        bcat__format(folder, sizeof folder, "%s%s%s", root, place, group[1] ? group + above : "") >=
            sizeof folder)
        return SIZE_MAX;
    for (char *top = folder + strlen(root) + strlen(place);; *strrchr(top, '/') = '\0') {
        quota = bcat__min(quota, quota_in(folder, version_2));
        if (!*top)
            return quota;
    }
}

size_t bcat__cpu_quota(const char *root)
{
    char group[LINE_SIZE], line[LINE_SIZE];
    bool version_2;
    FILE *mounts =
        find_group(root, group, &version_2) ? open_in(root, "proc/self/mountinfo") : nullptr;
    size_t quota = SIZE_MAX;
    while (next_line(mounts, line))
        quota = bcat__min(quota, quota_under_mount(root, line, group, version_2));
    if (mounts)
        fclose(mounts);
    return quota;
}
