/* With r = 1 / y and q = x r, the FMAs q + (x - q y) r give x / y, correctly rounded, unless some
 * value on the way overflows or underflows. A vector in which one might is divided after all. */
#define NK_RECORDER "backends/cpu/jit/recorder.h"

#include "backends/cpu/jit/division.h"

#include "kernels/maths/pieces.h"

/* In simple instructions. */
enum { DIVISION_COST = 16, QUOTIENT_COST = 9, MATHS_COST = 24 };

enum { FEWEST_VECTORS = 8 }; /* in a row that has one divisor */

/* Both of these bits are clear below 2^-63. */
enum { TOP_OF_EXPONENT = 0x60000000 };

static bool divides(const np_instruction *instruction)
{
    return instruction->opcode == NK_DIV && instruction->lane == NK_LANE_F32 && instruction->varies;
}

/* What an instruction adds to the time in which the loop only waits for the divider. */
static int wait_of(const np_instruction *instruction)
{
    if (divides(instruction) || instruction->opcode == NK_SQRT) {
        return DIVISION_COST;
    }
    return np_is_maths_function(instruction->opcode) ? -MATHS_COST : -1;
}

/* A reciprocal for each column lengthens the chain that the quotients wait for. So it pays only
 * where the divider's remaining work hides them. */
np_jit_divisor *np_jit_find_divisors(const np_jit_graph *g, np_map_hints hints)
{
    const np_instruction *all = g->program->instructions;
    const int count = g->program->instruction_count;
    np_jit_divisor *divisors = NP_NEW(g->sink->work, np_jit_divisor, count);
    if (!np_jit_is_wide(g)) {
        return divisors;
    }
    int *quotients = NP_NEW(g->sink->work, int, count);
    int wait = 0;
    for (int i = count - 1; i >= 0; i--) {
        const int uses = quotients[i];
        if (divides(&all[i])) {
            quotients[all[i].operands[1]]++;
        }
        divisors[i].is_shared =
            all[i].varies ? uses > 1 : hints.columns >= FEWEST_VECTORS * g->lanes && uses > 0;
        wait += all[i].varies ? wait_of(&all[i]) : 0;
        if (divisors[i].is_shared) {
            wait -= uses * QUOTIENT_COST + (all[i].varies ? (uses - 1) * DIVISION_COST : 0);
        }
    }
    for (int i = 0; i < count; i++) {
        divisors[i].is_shared = divisors[i].is_shared && wait > 0;
    }
    return divisors;
}

np_jit_divisor *np_jit_shared_divisor(np_jit_divisor *divisors, const np_instruction *instruction)
{
    np_jit_divisor *divisor = divides(instruction) ? &divisors[instruction->operands[1]] : NULL;
    return divisor && divisor->is_shared ? divisor : NULL;
}

/* NaN where the divisor is 2^62 or more. */
static int reciprocal_of(nk_f32 y)
{
    nk_f32 overflow = nk_f32_mul(y, nk_f32_splat(0x1p66F));
    return nk_f32_fma(overflow, nk_f32_zero(), nk_f32_div(nk_f32_splat(1), y)).node;
}

static int offset_of(np_jit_graph *g, int32_t bits)
{
    int constant = np_jit_splat(g, bits);
    return g->nodes.items[constant].offset;
}

int np_jit_share_division(np_jit_graph *g, np_jit_divisor *divisor, int x, int y)
{
    if (divisor->reciprocal == 0) {
        divisor->reciprocal = reciprocal_of((nk_f32){g, y});
    }
    int size_bits = offset_of(g, INT32_MAX), top_bits = offset_of(g, TOP_OF_EXPONENT);
    return NP_NODE(g, NP_X86_QUOTIENT, {x, y, divisor->reciprocal}, top_bits, .offset = size_bits);
}

/* A zero skips the correction, which could change its sign. An overflow leaves NaN. */
void np_jit_emit_quotient(np_jit_function *f, const np_jit_node *node, const int operands[3],
                          int result, int spare)
{
    enum { NONZERO = NP_SPARE_MASK, TINY = NONZERO, FAILED = 1, ORDER_231 = 2 };
    np_x86_code *a = &f->code;
    const int x = operands[0], y = operands[1], r = operands[2], bytes = f->vector_bytes;
    NP_EMIT(a, NP_X86_MASK_ANY_BITS, bytes, NONZERO, x, np_memory(NP_CONSTANTS, node->offset));
    NP_EMIT(a, NP_X86_F32_MUL, bytes, result, x, np_register(r));
    NP_EMIT(a, NP_X86_MOVE, bytes, spare, .rm = np_register(x));
    NP_EMIT(a, NP_X86_F32_FNMA, bytes, spare, result, np_register(y), .order = ORDER_231);
    NP_EMIT(a, NP_X86_F32_FMA, bytes, result, spare, np_register(r), .order = ORDER_231,
            .mask = NONZERO);
    NP_EMIT(a, NP_X86_MASK_NO_BITS, bytes, TINY, x, np_memory(NP_CONSTANTS, node->immediate),
            .mask = NONZERO);
    NP_EMIT(a, NP_X86_MASK_F32_COMPARE, bytes, FAILED, result, np_register(result), NP_X86_UNEQUAL);
    NP_EMIT(a, NP_X86_MASK_TEST, 16, TINY, .rm = np_register(FAILED));
    size_t exact = np_emit_jump(a, NP_IF_ZERO, 0);
    NP_EMIT(a, NP_X86_F32_DIV, bytes, result, x, np_register(y));
    np_land_jump(a, exact);
}
