#include "backends/cpu/cpu.h"

#include "backends/cpu/blocked_map.h"
#include "backends/cpu/contraction/epilogue.h"
#include "backends/cpu/map.h"
#include "backends/cpu/primitives.h"
#include "backends/cpu/row_stages.h"

static const np_cpu_primitive *const registry[NP_PRIMITIVE_COUNT] = {
#define REGISTER(kind, name) [NP_##kind] = &np_cpu_##name,
    NP_CPU_PRIMITIVES(REGISTER)
#undef REGISTER
};

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    const np_cpu_primitive *entry = registry[primitive->kind];
    return entry && entry->takes_strides && entry->takes_strides(primitive, operand, access);
}

static void compile(np_sink *sink, const np_group *group)
{
    const np_stage *first = group->stages[0];
    if (group->kind == NP_GROUP_ROW || group->kind == NP_GROUP_BAND) {
        np_compile_rows(sink, group);
    } else if (first->kind != NP_MAP) {
        registry[first->kind]->compile(sink, first);
    } else if (!np_try_crossed_map(sink, first->nest) && !np_try_blocked_map(sink, first->nest)) {
        np_compile_map(sink, first->nest);
    }
}

const np_backend np_cpu_backend = {.takes_strides = takes_strides,
                                   .row_bytes = 256 * 1024,
                                   .fuses_bands = true,
                                   .takes_epilogue = np_takes_epilogue,
                                   .compile = compile,
                                   .finish = np_jit_finish};
