/* The loops of a generated function, how far to unroll, and what stays in registers throughout. */
#include "backends/cpu/jit/function.h"

#include "backends/cpu/jit/call_out.h"
#include "base/checked.h"
#include <string.h>

/* Enough for any one instruction: three operands, a result and a mask. */
#define LEAST_FREE_REGISTERS 5

/* A longer loop has enough to overlap, and would crowd the cache of decoded instructions. */
#define MOST_UNROLLED_NODES 400

/* The CPU cannot see past a chain this long, so more copies are worth some spills. */
#define LONG_CHAIN 24

/* Dividing more lanes in a row fills the CPU's queue, so that nothing else overlaps them. */
#define MOST_DIVIDED_LANES 192

int np_jit_reserve(np_jit_function *f, int bytes)
{
    int offset = f->scratch_bytes;
    f->scratch_bytes += (int)np_round_up(bytes, f->vector_bytes);
    return offset;
}

static const bool *find_needed(const np_jit_graph *g, int copies)
{
    bool *needed = NP_NEW(g->sink->work, bool, g->nodes.count);
    for (size_t i = g->nodes.count - 1; i > 0; i--) {
        const np_jit_node *node = &g->nodes.items[i];
        if (np_jit_is_store(node)) {
            needed[i] = copies == NP_JIT_MOST_COPIES ? !node->superseded : node->span == 0;
        }
        for (int k = 0; k < 3 && needed[i]; k++) {
            needed[node->operands[k]] = true;
        }
        needed[i - 1] |= needed[i] && node->masked;
    }
    return needed;
}

typedef struct demand {
    int nodes, registers;
    int chain;     /* the most nodes that wait one on another */
    int divisions; /* and square roots */
} demand;

/* Of one copy of the loop. A load that has a single use takes no register before that. */
static demand measure(const np_jit_graph *g, const bool *needed)
{
    int *uses = NP_NEW(g->sink->work, int, g->nodes.count);
    int *waiting = NP_NEW(g->sink->work, int, g->nodes.count);
    demand most = {.registers = 1};
    int live = 0;
    for (size_t i = g->nodes.count - 1; i > 0; i--) {
        const np_jit_node *node = &g->nodes.items[i];
        if (!needed[i] || node->level != NP_JIT_EACH_VECTOR) {
            continue;
        }
        most.nodes++;
        most.divisions += node->op == NP_X86_F32_DIV || node->op == NP_X86_F32_SQRT;
        live -= uses[i] > (node->op == NP_X86_LOAD);
        for (int k = 0; k < 3; k++) {
            const np_jit_node *operand = &g->nodes.items[node->operands[k]];
            if (operand->level == NP_JIT_EACH_VECTOR) {
                live += uses[node->operands[k]]++ == (operand->op == NP_X86_LOAD);
                waiting[node->operands[k]] =
                    (int)np_most(waiting[node->operands[k]], waiting[i] + 1);
            }
        }
        most.registers = (int)np_most(most.registers, live);
        most.chain = (int)np_most(most.chain, waiting[i]);
    }
    return most;
}

static int choose_copies(const np_jit_graph *g, demand one, np_map_hints hints)
{
    int registers = 2 * g->lanes * (one.chain >= LONG_CHAIN ? 2 : 1);
    int copies = NP_JIT_MOST_COPIES;
    while (copies > 1 &&
           (copies * one.registers >= registers || copies * one.nodes > MOST_UNROLLED_NODES ||
            copies * g->lanes * one.divisions > MOST_DIVIDED_LANES ||
            copies * g->lanes > hints.columns)) {
        copies--;
    }
    return copies;
}

/* Gives the registers that the loop can spare to what it uses most, counting double where memory
 * cannot serve. What else it takes from the row's nodes goes to the scratch. */
static void place_invariants(np_jit_function *f, const bool *in_loop, const bool *in_tail,
                             int kept_free)
{
    const np_jit_graph *g = f->graph;
    int *weights = NP_NEW(g->sink->work, int, g->nodes.count);
    for (size_t i = 1; i < g->nodes.count; i++) {
        const np_jit_node *node = &g->nodes.items[i];
        np_x86_encoding encoding = np_x86_encodings[node->op];
        bool flexible = encoding.form == NP_FORM_FUSED || (encoding.flags & NP_X86_COMMUTES);
        for (int k = 0; k < 3 && node->level == NP_JIT_EACH_VECTOR && (in_loop[i] || in_tail[i]);
             k++) {
            int operand = node->operands[k];
            np_jit_level level = g->nodes.items[operand].level;
            if (level == NP_JIT_EACH_ROW && f->homes[operand] == 0) {
                f->homes[operand] = np_jit_reserve(f, f->vector_bytes);
            }
            if (operand != 0 && level != NP_JIT_EACH_VECTOR && in_loop[i]) {
                weights[operand] += flexible || k == 1 ? 1 : 2;
            }
        }
    }
    for (f->free_registers = 2 * g->lanes; f->free_registers > kept_free;) {
        size_t best = 0;
        for (size_t i = 1; i < g->nodes.count; i++) {
            best = weights[i] > weights[best] ? i : best;
        }
        if (best == 0) {
            break;
        }
        weights[best] = 0;
        f->pins[best] = (uint8_t)--f->free_registers;
    }
}

static void load_pinned_constants(np_jit_function *f)
{
    const np_jit_graph *g = f->graph;
    for (size_t i = 0; i < g->constants.count; i++) {
        int node = g->constants.items[i];
        if (f->pins[node] != 0) {
            NP_EMIT(&f->code, NP_X86_LOAD, f->vector_bytes, f->pins[node],
                    .rm = np_memory(NP_CONSTANTS, g->nodes.items[node].offset));
        }
    }
}

static void emit_loop(np_jit_function *f, int copies, const bool *needed)
{
    np_x86_code *a = &f->code;
    int columns = copies * f->graph->lanes;
    np_emit_immediate(a, NP_COMPARE, np_register(NP_COLUMNS), columns);
    size_t skip = np_emit_jump(a, NP_IF_LESS, 0);
    np_jit_emit_body(f, (np_jit_body){NP_JIT_EACH_VECTOR, copies, .needed = needed});
    np_jit_prefetch(f, columns);
    np_jit_advance(f, columns);
    np_emit_immediate(a, NP_SUBTRACT, np_register(NP_COLUMNS), columns);
    np_emit_immediate(a, NP_COMPARE, np_register(NP_COLUMNS), columns);
    np_emit_jump(a, NP_IF_AT_LEAST, skip);
    np_land_jump(a, skip);
}

static void emit_tail(np_jit_function *f, const bool *needed)
{
    np_emit_immediate(&f->code, NP_COMPARE, np_register(NP_COLUMNS), 0);
    size_t skip = np_emit_jump(&f->code, NP_IF_ZERO, 0);
    np_jit_stage_tail(f, NP_STREAM_READ);
    np_jit_emit_body(f, (np_jit_body){NP_JIT_EACH_VECTOR, 1, true, needed});
    np_jit_stage_tail(f, NP_STREAM_WRITE);
    np_land_jump(&f->code, skip);
}

static void emit_rows(np_jit_function *f, int copies, const bool *unrolled, const bool *single)
{
    const np_jit_graph *g = f->graph;
    np_x86_code *a = &f->code;
    bool *either = NP_NEW(g->sink->work, bool, g->nodes.count);
    for (size_t i = 0; i < g->nodes.count; i++) {
        either[i] = unrolled[i] || single[i];
    }
    size_t row = a->count;
    np_emit_general(a, NP_MOVE_TO_REG, NP_COLUMNS,
                    np_memory(NP_MAP_CALL, offsetof(np_map_call, columns)));
    np_jit_emit_body(f, (np_jit_body){NP_JIT_EACH_ROW, 1, .needed = either});
    np_jit_begin_row(f);
    if (copies > 1) {
        emit_loop(f, copies, unrolled);
    }
    emit_loop(f, 1, single);
    emit_tail(f, single);
    np_emit_immediate(a, NP_SUBTRACT, np_memory(NP_MAP_CALL, offsetof(np_map_call, rows)), 1);
    size_t done = np_emit_jump(a, NP_IF_ZERO, 0);
    np_jit_next_row(f);
    np_emit_jump(a, NP_ALWAYS, row);
    np_land_jump(a, done);
}

const void *np_jit_generate(np_jit_function *f, np_map_hints hints)
{
    np_jit_graph *g = f->graph;
    np_region *work = g->sink->work;
    f->code = (np_x86_code){.region = work, .evex = np_jit_is_wide(g)};
    f->hints = hints;
    f->vector_bytes = 4 * g->lanes;
    f->scratch_bytes = sizeof(np_call_out_vectors);
    f->pins = NP_NEW(work, uint8_t, g->nodes.count);
    f->homes = NP_NEW(work, int, g->nodes.count);

    const bool *single = find_needed(g, 1);
    demand one = measure(g, single);
    int copies = choose_copies(g, one, hints);
    const bool *unrolled = find_needed(g, copies);
    place_invariants(f, unrolled, single,
                     (int)np_most(copies * one.registers + 1, LEAST_FREE_REGISTERS));
    np_jit_plan_walkers(f, single);

    if (g->call_outs.count > 0) {
        np_jit_emit_thunk(f);
    }
    np_jit_emit_entry(f);
    load_pinned_constants(f);
    emit_rows(f, copies, unrolled, single);
    np_jit_emit_exit(f);
    return memcpy(np_region_bulk(g->sink->keep, 4 * g->pool.count), g->pool.items,
                  4 * g->pool.count);
}
