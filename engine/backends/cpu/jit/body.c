/* Emits the nodes of one level, each for every copy in turn, so that the copies fill one another's
 * waits. */
#include "backends/cpu/jit/registers.h"

#include "backends/cpu/jit/call_out.h"
#include "backends/cpu/jit/division.h"
#include "backends/cpu/jit/tail_store.h"

typedef struct step {
    const np_jit_node *node;
    int copy;
    int result;
    int operands[3];
    int later_uses[3]; /* of the operands */
} step;

static bool is_in_register(const np_jit_registers *r, int value)
{
    return r->values[value].reg != NP_NO_REGISTER;
}

static int result_register(np_jit_registers *r, const step *s, bool may_overwrite)
{
    int pin = r->f->pins[s->node - r->f->graph->nodes.items];
    for (int k = 0; k < 3 && pin == 0 && may_overwrite; k++) {
        if (np_jit_can_overwrite(r, s->operands[k])) {
            return r->values[s->operands[k]].reg;
        }
    }
    return pin != 0 ? pin : np_jit_take_register(r);
}

/* A register for the result that begins as `value`. */
static int tied_register(np_jit_registers *r, const step *s, int value)
{
    if (np_jit_can_overwrite(r, value) && r->f->pins[s->node - r->f->graph->nodes.items] == 0) {
        return r->values[value].reg;
    }
    int reg = result_register(r, s, false);
    np_rm from = np_jit_place_of(r, value);
    NP_EMIT(&r->f->code, from.memory ? NP_X86_LOAD : NP_X86_MOVE, r->f->vector_bytes, reg,
            .rm = from);
    return reg;
}

static void swap(int *a, int *b)
{
    int first = *a;
    *a = *b;
    *b = first;
}

static int overwriting_merit(const np_jit_registers *r, int value)
{
    return np_jit_can_overwrite(r, value) ? 2 : !is_in_register(r, value);
}

/* Rearranges a * b + c so that the result overwrites what it can, and memory is operand 1. */
static int choose_order(const np_jit_registers *r, int operands[3])
{
    if (overwriting_merit(r, operands[1]) > overwriting_merit(r, operands[0])) {
        swap(&operands[0], &operands[1]);
    }
    bool overwrites_sum = overwriting_merit(r, operands[2]) >= overwriting_merit(r, operands[0]);
    if (!overwrites_sum) {
        swap(&operands[0], &operands[2]);
    }
    bool swaps = !is_in_register(r, operands[0]);
    if (swaps) {
        swap(&operands[0], &operands[1]);
    }
    return overwrites_sum ? 2 : swaps;
}

static int emit_regular(np_jit_registers *r, const step *s)
{
    const np_jit_node *node = s->node;
    np_x86_encoding encoding = np_x86_encodings[node->op];
    np_vector_instruction in = {node->op, node->bytes, .immediate = node->immediate,
                                .mask = node->masked ? 1 + s->copy : 0};
    int operands[3] = {s->operands[0], s->operands[1], s->operands[2]};
    if (encoding.form == NP_FORM_FUSED) {
        in.order = choose_order(r, operands);
    } else if ((encoding.flags & NP_X86_COMMUTES) && !is_in_register(r, operands[0])) {
        swap(&operands[0], &operands[1]);
    }
    in.vvvv = operands[0] ? np_jit_in_register(r, operands[0]) : 0;
    if (encoding.form == NP_FORM_SHIFT) {
        np_jit_in_register(r, operands[1]);
    } else if (encoding.form == NP_FORM_BLEND) {
        in.immediate = np_jit_in_register(r, operands[2]) << 4;
    }
    np_jit_load_if_worthwhile(r, operands[1]);

    int result = NP_NO_REGISTER;
    if (encoding.form == NP_FORM_TO_MASK) {
        in.reg = 1 + s->copy;
    } else if (encoding.form == NP_FORM_TIED || encoding.form == NP_FORM_FUSED) {
        in.reg = result = tied_register(r, s, operands[2]);
    } else {
        *(encoding.form == NP_FORM_SHIFT ? &in.vvvv : &in.reg) = result =
            result_register(r, s, true);
    }
    in.rm = node->in_stream ? np_jit_address(r->f, node, s->copy, r->body.tail)
                            : np_jit_place_of(r, operands[1]);
    np_emit_vector(&r->f->code, &in);
    return result;
}

static int emit_out(np_jit_registers *r, const step *s)
{
    const np_jit_node *node = s->node;
    int source = np_jit_in_register(r, s->operands[0]);
    int result = node->in_stream ? NP_NO_REGISTER : result_register(r, s, true);
    np_rm to =
        node->in_stream ? np_jit_address(r->f, node, s->copy, r->body.tail) : np_register(result);
    NP_EMIT(&r->f->code, node->op, node->bytes, source, .rm = to, .immediate = node->immediate);
    return result;
}

static int emit_masked(np_jit_registers *r, const step *s)
{
    np_jit_function *f = r->f;
    bool loads = s->node->op == NP_X86_LOAD;
    int reg = loads ? np_jit_take_register(r) : np_jit_in_register(r, s->operands[0]);
    if (loads) {
        np_jit_move_masked(f, s->node, reg, reg);
        return reg;
    }
    np_jit_store_tail(f, s->node, reg, np_jit_take_register(r));
    return NP_NO_REGISTER;
}

/* Clearing the result first spares the gather from waiting for its old value. */
static int emit_gather(np_jit_registers *r, const step *s)
{
    np_jit_function *f = r->f;
    np_vector_instruction gather = {NP_X86_GATHER, f->vector_bytes};
    int indices = np_jit_in_register(r, s->operands[0]);
    gather.reg = result_register(r, s, false);
    gather.vvvv = f->code.evex ? 0 : np_jit_take_register(r);
    size_t loaded = s->node->is_run ? np_jit_load_run(f, s->node, indices, gather.reg) : 0;
    if (f->code.evex) {
        gather.mask = NP_SPARE_MASK;
        NP_EMIT(&f->code, NP_X86_MASK_SAME, 32, NP_SPARE_MASK, 0, np_register(0));
    } else {
        NP_EMIT(&f->code, NP_X86_I32_EQUAL, 32, gather.vvvv, indices, np_register(indices));
    }
    NP_EMIT(&f->code, NP_X86_I32_XOR, 16, gather.reg, gather.reg, np_register(gather.reg));
    gather.rm = np_jit_address(f, s->node, 0, false);
    gather.rm.index = (uint8_t)indices;
    gather.rm.scale = (uint8_t)s->node->immediate;
    np_emit_vector(&f->code, &gather);
    if (s->node->is_run) {
        np_land_jump(&f->code, loaded);
    }
    return gather.reg;
}

static size_t jump_unless_any(np_jit_function *f, int mask)
{
    if (f->code.evex) {
        NP_EMIT(&f->code, NP_X86_MASK_OF_SIGNS, f->vector_bytes, NP_SPARE_MASK,
                .rm = np_register(mask));
        NP_EMIT(&f->code, NP_X86_MASK_TEST, 16, NP_SPARE_MASK, .rm = np_register(NP_SPARE_MASK));
    } else {
        NP_EMIT(&f->code, NP_X86_TEST_SIGNS, f->vector_bytes, mask, .rm = np_register(mask));
    }
    return np_emit_jump(&f->code, NP_IF_ZERO, 0);
}

static void pass_vector(np_jit_function *f, np_x86_op op, int reg, size_t field)
{
    NP_EMIT(&f->code, op, f->vector_bytes, reg, .rm = np_memory(NP_SCRATCH, (int64_t)field));
}

static int emit_call_out(np_jit_registers *r, const step *s)
{
    np_jit_function *f = r->f;
    bool conditional = s->operands[2] != 0;
    int a = np_jit_in_register(r, s->operands[0]);
    int b = np_jit_in_register(r, s->operands[1]);
    int result = conditional ? tied_register(r, s, s->operands[2]) : result_register(r, s, true);
    size_t skip = conditional ? jump_unless_any(f, b) : 0;
    pass_vector(f, NP_X86_STORE, a, offsetof(np_call_out_vectors, a));
    pass_vector(f, NP_X86_STORE, b, offsetof(np_call_out_vectors, b));
    pass_vector(f, NP_X86_STORE, result, offsetof(np_call_out_vectors, result));
    np_emit_pointer(&f->code, NP_TEMPORARY, f->graph->call_outs.items[s->node->immediate]);
    np_emit_jump(&f->code, NP_CALL, f->call_out_thunk);
    pass_vector(f, NP_X86_LOAD, result, offsetof(np_call_out_vectors, result));
    if (conditional) {
        np_land_jump(&f->code, skip);
    }
    return result;
}

static int emit_quotient(np_jit_registers *r, const step *s)
{
    int operands[3];
    for (int k = 0; k < 3; k++) {
        operands[k] = np_jit_in_register(r, s->operands[k]);
    }
    int result = result_register(r, s, false);
    np_jit_emit_quotient(r->f, s->node, operands, result, np_jit_take_register(r));
    return result;
}

static int emit_from_register(np_jit_registers *r, const step *s)
{
    int result = result_register(r, s, false);
    int source = 1 + s->copy;
    if (s->node->op == NP_X86_FROM_GENERAL) {
        source = NP_TEMPORARY;
        np_emit_general(&r->f->code, NP_ADDRESS_TO_REG, source,
                        np_jit_address(r->f, s->node, s->copy, false));
    }
    NP_EMIT(&r->f->code, s->node->op, s->node->bytes, result, .rm = np_register(source));
    return result;
}

static bool is_masked(const np_jit_registers *r, const np_jit_node *node)
{
    return r->body.tail && np_jit_needs_tail_mask(r->f, node);
}

/* Returns the result's register, if it has one. */
static int emit_step(np_jit_registers *r, const step *s)
{
    switch (s->node->op) {
    case NP_X86_CALL_OUT:
        return emit_call_out(r, s);
    case NP_X86_QUOTIENT:
        return emit_quotient(r, s);
    case NP_X86_GATHER:
        return emit_gather(r, s);
    case NP_X86_FROM_GENERAL:
    case NP_X86_MASK_TO_LANES:
        return emit_from_register(r, s);
    default:
        break;
    }
    if (is_masked(r, s->node)) {
        return emit_masked(r, s);
    }
    return np_x86_encodings[s->node->op].form == NP_FORM_OUT ? emit_out(r, s) : emit_regular(r, s);
}

/* Fills `steps` from the end, since next uses are found backwards. Returns the first. A whole load
 * gets no step if all of its uses come before any store, as they can then read the stream. */
static int list_steps(np_jit_registers *r, step *steps, int count)
{
    const np_jit_graph *g = r->f->graph;
    int *last_users = NP_NEW(g->sink->work, int, g->nodes.count);
    int first_store = 0;
    for (int n = (int)g->nodes.count - 1; n > 0; n--) {
        const np_jit_node *node = &g->nodes.items[n];
        if (!r->body.needed[n] || node->level != r->body.level) {
            continue;
        }
        first_store = np_jit_is_store(node) ? n : first_store;
        bool deferred = node->op == NP_X86_LOAD && node->bytes == r->f->vector_bytes &&
                        last_users[n] <= first_store && !is_masked(r, node);
        int span = node->span > 0 && node->level == NP_JIT_EACH_VECTOR ? node->span : 1;
        for (int copy = r->body.copies - span; copy >= 0; copy -= span) {
            int result = np_jit_value_of(r, n, copy);
            r->values[result].in_memory = deferred;
            if (deferred) {
                continue;
            }
            step *s = &steps[--count];
            *s = (step){node, copy, result};
            for (int k = 0; k < 3; k++) {
                bool partner = k == 1 && node->operands[0] == node->operands[1];
                s->operands[k] =
                    np_jit_value_of(r, node->operands[k], copy + (partner ? span / 2 : 0));
                s->later_uses[k] = r->values[s->operands[k]].next_use;
            }
            for (int k = 0; k < 3; k++) {
                int operand = node->operands[k];
                last_users[operand] = last_users[operand] > n ? last_users[operand] : n;
                r->values[s->operands[k]].next_use = operand != 0 ? count + 1 : 0;
            }
        }
    }
    return count;
}

void np_jit_emit_body(np_jit_function *f, np_jit_body body)
{
    np_jit_registers r = np_jit_open_registers(f, body);
    int most = (int)f->graph->nodes.count * body.copies;
    step *steps = np_region_bulk(f->graph->sink->work, (size_t)most * sizeof *steps);
    for (int i = list_steps(&r, steps, most); i < most; i++) {
        const step *s = &steps[i];
        for (int k = 0; k < 3; k++) {
            np_jit_value *operand = &r.values[s->operands[k]];
            operand->next_use = s->later_uses[k];
            r.busy |= operand->reg != NP_NO_REGISTER ? 1U << operand->reg : 0;
        }
        np_jit_end_step(&r, s->operands, s->result, emit_step(&r, s));
    }
}
