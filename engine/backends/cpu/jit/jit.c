#include "backends/cpu/map_code.h"

/* PLACEHOLDER */
bool np_jit_supports(const neap_context *context, const np_program *program)
{
    (void)context, (void)program;
    return false;
}

void np_jit_add(np_sink *sink, const np_program *program, np_map_hints hints, np_map_code *code)
{
    (void)sink, (void)program, (void)hints, (void)code;
}

bool np_jit_finish(np_sink *sink)
{
    (void)sink;
    return false;
}
