#include "base/container.h"

#include "base/checked.h"
#include "base/file.h"
#include "base/text.h"
#include <string.h>

/* Reads up to two numbers from a group's file. Those that are absent or "max" are 0. */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2])
{
    char path[NP_PATH_BYTES];
    np_text text = np_text_over(path, sizeof path);
    np_text_print(&text, "%s/%s", folder, name);
    char line[64];
    size_t length = np_file_read_start(path, line, sizeof line);
    numbers[0] = numbers[1] = 0;
    size_t used = np_parse_int(line, length, &numbers[0]);
    if (used > 0 && used < length) {
        np_parse_int(line + used + 1, length - used - 1, &numbers[1]);
    }
}

static void limit_cores(np_container_limits *limits, int64_t quota, int64_t period)
{
    if (quota > 0 && period > 0) {
        limits->cores = np_least(limits->cores, np_ceil_div(quota, period));
    }
}

static void read_version_2_cores(const char *folder, np_container_limits *limits)
{
    int64_t numbers[2];
    read_numbers(folder, "cpu.max", numbers);
    limit_cores(limits, numbers[0], numbers[1]);
}

static void read_version_1_cores(const char *folder, np_container_limits *limits)
{
    int64_t quota[2];
    int64_t period[2];
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    limit_cores(limits, quota[0], period[0]);
}

static void read_memory(const char *folder, const char *name, np_container_limits *limits)
{
    int64_t numbers[2];
    read_numbers(folder, name, numbers);
    if (numbers[0] > 0) {
        limits->memory_bytes = np_least(limits->memory_bytes, numbers[0]);
    }
}

static bool has_controller(const char *controllers, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = controllers; (at = strstr(at, name)); at += length) {
        if ((at == controllers || at[-1] == ',') && (!at[length] || at[length] == ',')) {
            return true;
        }
    }
    return false;
}

static void read_group(const char *folder, const char *controllers, np_container_limits *limits)
{
    if (!controllers[0]) {
        read_version_2_cores(folder, limits);
        read_memory(folder, "memory.max", limits);
    }
    if (has_controller(controllers, "cpu")) {
        read_version_1_cores(folder, limits);
    }
    if (has_controller(controllers, "memory")) {
        read_memory(folder, "memory.limit_in_bytes", limits);
    }
}

/* Every ancestor limits a group too. In a container only the topmost may be there. */
static void read_ancestry(const char *root, const char *controllers, const char *group,
                          np_container_limits *limits)
{
    char folder[NP_PATH_BYTES];
    np_text text = np_text_over(folder, sizeof folder);
    np_text_print(&text, "%s/sys/fs/cgroup/%s", root, controllers);
    char *below_mount = folder + text.length;
    np_text_add(&text, group, strcmp(group, "/") == 0 ? 0 : strlen(group));
    for (char *end = folder + text.length; end; end = strrchr(below_mount, '/')) {
        *end = '\0';
        read_group(folder, controllers, limits);
    }
}

np_container_limits np_container_read(const char *root)
{
    np_container_limits limits = {INT64_MAX, INT64_MAX};
    char path[NP_PATH_BYTES];
    np_text text = np_text_over(path, sizeof path);
    np_text_print(&text, "%s/proc/self/cgroup", root);
    char lines[8192];
    np_file_read_start(path, lines, sizeof lines);

    /* Each line reads "number:controllers:group". */
    for (char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(controllers + 1, ':') : NULL;
        if (group) {
            *group = '\0';
            read_ancestry(root, controllers + 1, group + 1, &limits);
        }
    }
    return limits;
}
