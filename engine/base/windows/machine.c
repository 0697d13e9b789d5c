#include "base/windows/system.h"

const np_platform_facts np_platform = {
    .separators = "/\\",
    .has_win64_calls = true,
    .opencl = "OpenCL.dll",
    .cuda = "nvcuda.dll",
    .nvrtc = "nvrtc64_130_0.dll\0nvrtc64_120_0.dll\0nvrtc64_112_0.dll\0",
    .get_opencl = "install your GPU's driver",
    .get_nvrtc = "NVRTC (nvrtc64_*.dll, 11.2 or later) was not found; install the CUDA toolkit, or "
                 "put its folder in PATH",
    .caches_variable = "LOCALAPPDATA",
    .home_variable = "USERPROFILE",
    .caches_below_home = "AppData/Local"};

/* The list covers one group of up to 64 cores, each with its caches. */
static void find_caches(np_cpu *cpu)
{
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION list[512];
    DWORD bytes = sizeof list;
    const size_t count = GetLogicalProcessorInformation(list, &bytes) ? bytes / sizeof *list : 0;
    for (size_t i = count; i-- > 0;) {
        const CACHE_DESCRIPTOR *cache = &list[i].Cache;
        if (list[i].Relationship == RelationCache && cache->Type != CacheInstruction &&
            cache->Level >= 1 && cache->Level <= ARRAYSIZE(cpu->cache_bytes)) {
            cpu->cache_bytes[cache->Level - 1] = cache->Size;
        }
    }
}

/* The mask is empty for a process that spans several groups. */
static int allowed_cores(void)
{
    DWORD_PTR own = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
    return own ? __builtin_popcountll(own) : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* A job object is what a container limits. */
static size_t memory_bytes(void)
{
    MEMORYSTATUSEX memory = {sizeof memory};
    size_t bytes = GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : INT64_MAX;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job,
                                  NULL)) {
        const DWORD limits = job.BasicLimitInformation.LimitFlags;
        if (limits & JOB_OBJECT_LIMIT_JOB_MEMORY && job.JobMemoryLimit < bytes) {
            bytes = job.JobMemoryLimit;
        }
        if (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY && job.ProcessMemoryLimit < bytes) {
            bytes = job.ProcessMemoryLimit;
        }
    }
    return bytes;
}

void np_machine_describe(np_cpu *cpu)
{
    find_caches(cpu);
    cpu->usable_cores = allowed_cores();
    cpu->memory_bytes = memory_bytes();
}
