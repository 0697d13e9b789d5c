#include "base/cpu.h"

#include "base/checked.h"
#include "base/platform.h"
#include "base/processor.h"

void np_cpu_detect(np_cpu *cpu)
{
    static const size_t usual_caches[] = {32 << 10, 512 << 10, 4 << 20};
    *cpu = (np_cpu){.runs = {[NK_ISA_SCALAR] = true}};
    np_processor_identify(cpu);
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        cpu->runs[isa] = cpu->runs[isa] && nk_kernels_for(isa);
    }
    np_machine_describe(cpu);
    for (size_t i = 0; i < NP_COUNT(usual_caches); i++) {
        cpu->cache_bytes[i] = cpu->cache_bytes[i] > 0 ? cpu->cache_bytes[i] : usual_caches[i];
    }
    cpu->usable_cores = (int)np_most(cpu->usable_cores, 1);
    cpu->memory_bytes = cpu->memory_bytes > 0 ? cpu->memory_bytes : INT64_MAX;
}
