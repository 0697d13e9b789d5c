#include "backends/gpu/primitives.h"

#include "backends/gpu/launch.h"
#include "backends/gpu/reduce.h"

static const np_gpu_primitive *const registry[NP_PRIMITIVE_COUNT] = {
#define REGISTER(kind, name) [NP_##kind] = &np_gpu_##name,
    NP_GPU_PRIMITIVES(REGISTER)
#undef REGISTER
};

bool np_gpu_always(const np_stage *stage)
{
    (void)stage;
    return true;
}

static const char *why_absent(np_primitive kind)
{
    switch (kind) {
    case NP_CALLBACK:
        return "a callback runs in the host's code";
    case NP_CHECK:
        return "`check_finite` looks at the values on the CPU";
    case NP_FFT:
        return "it has no Fourier transform";
    case NP_FILTER:
    case NP_DELAY:
    case NP_FIR:
    case NP_BLOCKS:
    case NP_POLYPHASE:
        return "streams of audio run on the CPU";
    default:
        return "it has no kernel for this";
    }
}

static const char *refusal(const np_device *device, np_builder *b, const np_value *value)
{
    const np_gpu_primitive *entry = registry[value->kind > NP_CONCAT ? value->kind : NP_MAP];
    bool has_f64 = value->type == NEAP_F64;
    for (int i = 0; i < value->operand_count; i++) {
        has_f64 = has_f64 || value->operands[i]->type == NEAP_F64;
    }
    return !entry                               ? why_absent(value->kind)
           : has_f64 && !np_gpu_has_f64(device) ? "it has no f64"
           : entry->refusal                     ? entry->refusal(device, b, value)
                                                : NULL;
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    const np_gpu_primitive *entry = registry[primitive->kind];
    return entry && entry->takes_strides && entry->takes_strides(primitive, operand, access);
}

static bool takes_epilogue(const np_stage *stage)
{
    const np_gpu_primitive *entry = registry[stage->kind];
    return entry->takes_epilogue && entry->takes_epilogue(stage);
}

static void compile(np_sink *sink, const np_group *group)
{
    if (group->kind == NP_GROUP_ROW && np_gpu_compile_rows(sink, group)) {
        return;
    }
    for (int i = 0; i < (group->kind == NP_GROUP_TILE ? 1 : group->stage_count); i++) {
        registry[group->stages[i]->kind]->compile(sink, group->stages[i]);
    }
}

/* OpenCL promises 1024 bytes of arguments, which is 62 buffers. An epilogue needs a few more. */
const np_backend np_gpu_backend = {.refusal = refusal,
                                   .takes_strides = takes_strides,
                                   .row_bytes = 64 * 1024,
                                   .most_streams = 24,
                                   .takes_epilogue = takes_epilogue,
                                   .compile = compile,
                                   .finish = np_gpu_finish};
