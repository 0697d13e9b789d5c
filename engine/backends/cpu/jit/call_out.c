#include "backends/cpu/jit/call_out.h"

#include "kernels/maths.h"

static int64_t lanes_in_use(const np_call_out *out, int64_t columns)
{
    return columns < out->lanes ? columns : out->lanes;
}

static void run_kernel(const np_call_out *out, const np_map_call *call, int64_t columns)
{
    np_call_out_vectors *vectors = (np_call_out_vectors *)call->scratch;
    nk_operand a = {vectors->a, 1};
    nk_operand b = {vectors->b, 1};
    out->kernel(vectors->result, &a, &b, &a, lanes_in_use(out, columns), 0);
}

static void run_maths(const np_call_out *out, const np_map_call *call, int64_t columns)
{
    np_call_out_vectors *vectors = (np_call_out_vectors *)call->scratch;
    out->maths((float *)vectors->result, (float *)vectors->a, NULL, lanes_in_use(out, columns));
}

static void run_fault(const np_call_out *out, const np_map_call *call, int64_t columns)
{
    const np_call_out_vectors *vectors = (const np_call_out_vectors *)call->scratch;
    for (int64_t i = 0; i < lanes_in_use(out, columns); i++) {
        if (vectors->b[i]) {
            np_fault_report(call->fault, out->origin, vectors->a[i], out->size);
            return;
        }
    }
}

static int call(np_jit_graph *g, np_call_out out, int a, int b, int otherwise)
{
    out.lanes = g->lanes;
    const np_call_out *kept = np_region_copy(g->sink->keep, &out, sizeof out);
    NP_PUSH(g->sink->work, &g->call_outs, kept);
    return NP_NODE(g, NP_X86_CALL_OUT, {a, b, otherwise}, (int)g->call_outs.count - 1);
}

int np_jit_call_kernel(np_jit_graph *g, const np_instruction *instruction, int a, int b)
{
    const nk_elementwise *kernels = g->sink->context->kernels->elementwise;
    nk_map_kernel kernel = kernels->find(instruction->opcode, instruction->lane, instruction->lane);
    return call(g, (np_call_out){run_kernel, .kernel = kernel}, a, b, 0);
}

int np_jit_call_maths(np_jit_graph *g, nk_opcode opcode, int x, int wrong, int result)
{
    const nk_maths *maths = g->sink->context->kernels->maths;
    return call(g, (np_call_out){run_maths, .maths = maths->f32[opcode]}, x, wrong, result);
}

int np_jit_call_fault(np_jit_graph *g, const np_instruction *check, int index, int outside,
                      int result)
{
    np_call_out out = {run_fault, .origin = check->origin, .size = check->immediate};
    return call(g, out, index, outside, result);
}
