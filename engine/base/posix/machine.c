#define _GNU_SOURCE
#include "base/platform.h"

#include "base/checked.h"
#include "base/container.h"
#include "base/text.h"
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const np_platform_facts np_platform = {
    .separators = "/",
    .opencl = "libOpenCL.so.1",
    .cuda = "libcuda.so.1",
    .nvrtc = "libnvrtc.so.13\0libnvrtc.so.12\0libnvrtc.so.11.2\0libnvrtc.so\0"
             "/usr/local/cuda/lib64/libnvrtc.so\0",
    .get_opencl = "install an OpenCL loader (ocl-icd-libopencl1) and your GPU's OpenCL driver",
    .get_nvrtc = "NVRTC (libnvrtc.so, 11.2 or later) was not found; install the CUDA toolkit, or "
                 "put its folder in LD_LIBRARY_PATH",
    .caches_variable = "XDG_CACHE_HOME",
    .home_variable = "HOME",
    .caches_below_home = ".cache"};

const char *np_path_variable(const char *name, char room[NP_PATH_BYTES])
{
    (void)room;
    return getenv(name);
}

static void read_cache_fact(int index, const char *name, char *line, size_t capacity)
{
    char path[128];
    np_text text = np_text_over(path, sizeof path);
    np_text_print(&text, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
    np_file_read_start(path, line, capacity);
    line[strcspn(line, "\n")] = '\0';
}

/* The kernel lists the caches in the order level 1 data, level 1 code, level 2, level 3. */
static size_t listed_cache_bytes(int level)
{
    char line[32];
    int index = level == 1 ? 0 : level;
    read_cache_fact(index, "level", line, sizeof line);
    if (line[0] != '0' + level) {
        return 0;
    }
    read_cache_fact(index, "size", line, sizeof line);
    size_t bytes;
    return neap_size_parse(line, &bytes) ? bytes : 0;
}

static size_t reported_cache_bytes(int level)
{
#ifdef _SC_LEVEL1_DCACHE_SIZE
    static const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE,
                                _SC_LEVEL3_CACHE_SIZE};
    return (size_t)np_most(sysconf(names[level - 1]), 0);
#else
    (void)level;
    return 0;
#endif
}

static int64_t allowed_cores(void)
{
    cpu_set_t sets[8]; /* one set ends at 1024 cores */
    if (sched_getaffinity(0, sizeof sets, sets) == 0) {
        return CPU_COUNT_S(sizeof sets, sets);
    }
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static int64_t physical_bytes(void)
{
    int64_t bytes;
    bool known = NP_MUL_FITS(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE), &bytes) && bytes > 1;
    return known ? bytes : INT64_MAX;
}

void np_machine_describe(np_cpu *cpu)
{
    for (int level = 1; level <= (int)NP_COUNT(cpu->cache_bytes); level++) {
        size_t bytes = listed_cache_bytes(level);
        cpu->cache_bytes[level - 1] = bytes > 0 ? bytes : reported_cache_bytes(level);
    }
    np_container_limits container = np_container_read("");
    cpu->usable_cores = (int)np_least(allowed_cores(), container.cores);
    cpu->memory_bytes = (size_t)np_least(physical_bytes(), container.memory_bytes);
}
