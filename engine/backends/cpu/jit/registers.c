#include "backends/cpu/jit/registers.h"

#include <limits.h>

np_jit_registers np_jit_open_registers(np_jit_function *f, np_jit_body body)
{
    const np_jit_graph *g = f->graph;
    np_jit_registers r = {.f = f, .body = body, .empty = UINT32_MAX >> (32 - f->free_registers)};
    r.values = NP_NEW(g->sink->work, np_jit_value, g->nodes.count * (size_t)body.copies);
    for (int node = 0; node < (int)g->nodes.count; node++) {
        bool known = g->nodes.items[node].level < body.level;
        for (int copy = 0; copy < body.copies; copy++) {
            r.values[node * body.copies + copy] = (np_jit_value){
                .slot = f->homes[node],
                .reg = (int8_t)(known && f->pins[node] ? f->pins[node] : NP_NO_REGISTER),
                .in_memory = known};
        }
    }
    return r;
}

static bool is_pinned(const np_jit_registers *r, int reg)
{
    return reg >= r->f->free_registers;
}

static void store(np_jit_registers *r, np_jit_value *v)
{
    if (v->slot == 0) {
        v->slot = r->free_slots.count > 0 ? r->free_slots.items[--r->free_slots.count]
                                          : np_jit_reserve(r->f, r->f->vector_bytes);
        v->spilled = true;
    }
    NP_EMIT(&r->f->code, NP_X86_STORE, r->f->vector_bytes, v->reg,
            .rm = np_memory(NP_SCRATCH, v->slot));
    v->in_memory = true;
}

/* What is in memory anyway goes first. */
static int evict(np_jit_registers *r)
{
    int best = 0;
    int64_t best_score = -1;
    for (int reg = 0; reg < r->f->free_registers; reg++) {
        const np_jit_value *v = &r->values[r->holders[reg]];
        int64_t score = v->next_use + (v->in_memory ? (int64_t)INT_MAX : 0);
        if (!(r->busy >> reg & 1) && score > best_score) {
            best = reg;
            best_score = score;
        }
    }
    np_jit_value *victim = &r->values[r->holders[best]];
    if (!victim->in_memory) {
        store(r, victim);
    }
    victim->reg = NP_NO_REGISTER;
    r->holders[best] = 0;
    r->empty |= 1U << best;
    return best;
}

int np_jit_take_register(np_jit_registers *r)
{
    uint32_t available = r->empty & ~r->busy;
    int reg = available ? __builtin_ctz(available) : evict(r);
    r->busy |= 1U << reg;
    return reg;
}

static void hold(np_jit_registers *r, int value, int reg)
{
    r->values[value].reg = (int8_t)reg;
    r->holders[reg] = value;
    r->empty &= ~(1U << reg);
}

np_rm np_jit_place_of(np_jit_registers *r, int value)
{
    const np_jit_value *v = &r->values[value];
    if (v->reg != NP_NO_REGISTER) {
        return np_register(v->reg);
    }
    if (v->slot != 0) {
        return np_memory(NP_SCRATCH, v->slot);
    }
    const np_jit_node *node = &r->f->graph->nodes.items[value / r->body.copies];
    return node->in_stream ? np_jit_address(r->f, node, value % r->body.copies, r->body.tail)
                           : np_memory(NP_CONSTANTS, node->offset);
}

int np_jit_in_register(np_jit_registers *r, int value)
{
    if (r->values[value].reg == NP_NO_REGISTER) {
        int reg = np_jit_take_register(r);
        NP_EMIT(&r->f->code, NP_X86_LOAD, r->f->vector_bytes, reg, .rm = np_jit_place_of(r, value));
        hold(r, value, reg);
    }
    return r->values[value].reg;
}

void np_jit_load_if_worthwhile(np_jit_registers *r, int value)
{
    if (r->values[value].next_use != 0 && (r->empty & ~r->busy) != 0) {
        np_jit_in_register(r, value);
    }
}

bool np_jit_can_overwrite(const np_jit_registers *r, int value)
{
    const np_jit_value *v = &r->values[value];
    return v->next_use == 0 && v->reg != NP_NO_REGISTER && !is_pinned(r, v->reg);
}

static void release_if_dead(np_jit_registers *r, int value)
{
    np_jit_value *v = &r->values[value];
    if (np_jit_can_overwrite(r, value)) {
        r->holders[v->reg] = 0;
        r->empty |= 1U << v->reg;
        v->reg = NP_NO_REGISTER;
    }
    if (v->next_use == 0 && v->spilled) {
        NP_PUSH(r->f->graph->sink->work, &r->free_slots, v->slot);
        v->spilled = false;
    }
}

void np_jit_end_step(np_jit_registers *r, const int operands[3], int result, int reg)
{
    for (int k = 0; k < 3; k++) {
        release_if_dead(r, operands[k]);
    }
    r->busy = 0;
    if (reg == NP_NO_REGISTER) {
        return;
    }
    hold(r, result, reg);
    if (r->values[result].slot != 0 && !is_pinned(r, reg)) {
        store(r, &r->values[result]);
    }
    release_if_dead(r, result);
}
