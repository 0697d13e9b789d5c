#define _GNU_SOURCE
#include "base/cpu.h"

#include "base/checked.h"
#include "base/container.h"
#include "base/file.h"
#include "base/processor.h"
#include "base/text.h"
#include <neap/context.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CACHE_LEVELS 3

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

static size_t cache_bytes(int level)
{
    static const size_t usual[CACHE_LEVELS] = {32 << 10, 512 << 10, 4 << 20};
    size_t bytes = listed_cache_bytes(level);
    bytes = bytes > 0 ? bytes : reported_cache_bytes(level);
    return bytes > 0 ? bytes : usual[level - 1];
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

void np_cpu_detect(np_cpu *cpu)
{
    *cpu = (np_cpu){.runs = {[NK_ISA_SCALAR] = true}};
    np_processor_identify(cpu);
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        cpu->runs[isa] = cpu->runs[isa] && nk_kernels_for(isa);
    }
    for (int level = 1; level <= CACHE_LEVELS; level++) {
        cpu->cache_bytes[level - 1] = cache_bytes(level);
    }
    np_container_limits container = np_container_read("");
    cpu->usable_cores = (int)np_most(np_least(allowed_cores(), container.cores), 1);
    cpu->memory_bytes = (size_t)np_least(physical_bytes(), container.memory_bytes);
}

int64_t np_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
