/* Keeps the values of one body in vector registers, as far as those go. A value is one copy of a
 * node, and 0 is none. A register that is handed out stays as it is until np_jit_end_step(). */
#ifndef NP_JIT_REGISTERS_H
#define NP_JIT_REGISTERS_H

#include "backends/cpu/jit/function.h"

#define NP_NO_REGISTER (-1)

typedef struct np_jit_value {
    int next_use; /* a step, counting from 1, or 0 for never */
    int slot;     /* in the scratch, or 0 */
    int8_t reg;
    bool in_memory; /* its slot, the pool, or the stream that it is yet to be loaded from */
    bool spilled;
} np_jit_value;

typedef struct np_jit_registers {
    np_jit_function *f;
    np_jit_body body;
    np_jit_value *values;
    int holders[2 * NP_JIT_MOST_LANES];
    uint32_t empty, busy;
    NP_LIST(int) free_slots;
} np_jit_registers;

static inline int np_jit_value_of(const np_jit_registers *r, int node, int copy)
{
    return node * r->body.copies +
           (r->f->graph->nodes.items[node].level == NP_JIT_EACH_VECTOR ? copy : 0);
}

np_jit_registers np_jit_open_registers(np_jit_function *f, np_jit_body body);

/* May spill the value whose next use is furthest off. */
int np_jit_take_register(np_jit_registers *r);
int np_jit_in_register(np_jit_registers *r, int value);

/* Loads a value only if it will be used again and a register is empty. */
void np_jit_load_if_worthwhile(np_jit_registers *r, int value);

/* Where a value is. This may use NP_TEMPORARY, so the instruction must follow at once. */
np_rm np_jit_place_of(np_jit_registers *r, int value);

/* Whether the value is in a register that nothing needs after this step. */
bool np_jit_can_overwrite(const np_jit_registers *r, int value);

/* Frees what the step's operands no longer need, and notes where its result is. */
void np_jit_end_step(np_jit_registers *r, const int operands[3], int result, int reg);

#endif
