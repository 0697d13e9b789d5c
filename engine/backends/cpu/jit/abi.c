/* The calling conventions of System V and of Windows. The code keeps its data in the scratch, and
 * takes so little of the stack that it needs no probes. */
#include "backends/cpu/jit/function.h"

#include "backends/cpu/jit/call_out.h"
#include "base/platform.h"

#define BIT(reg) (1U << NP_##reg)

enum {
    GENERAL_REGISTERS = 16,
    ALWAYS_USED = BIT(RSI) | BIT(RDI),
    KEPT_BY_BOTH = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
    LOST_BY_BOTH = BIT(RCX) | BIT(RDX) | BIT(R8) | BIT(R9) | BIT(R10) | BIT(R11),
    KEPT_VECTOR_BYTES = 16
};

typedef struct convention {
    uint32_t kept; /* the general registers that a callee preserves */
    int arguments[3];
    int kept_vectors; /* how many, up to xmm15 */
    int shadow_bytes; /* that a caller leaves on the stack */
} convention;

static const convention *own_convention(void)
{
    static const convention system_v = {KEPT_BY_BOTH, {NP_RDI, NP_RSI, NP_RDX}};
    static const convention win64 = {KEPT_BY_BOTH | ALWAYS_USED, {NP_RCX, NP_RDX, NP_R8}, 10, 32};
    return np_platform.has_win64_calls ? &win64 : &system_v;
}

static void push_all(np_x86_code *a, uint32_t registers)
{
    for (int reg = 0; reg < GENERAL_REGISTERS; reg++) {
        if (registers >> reg & 1) {
            np_emit_push(a, reg);
        }
    }
}

static void pop_all(np_x86_code *a, uint32_t registers)
{
    for (int reg = GENERAL_REGISTERS; reg-- > 0;) {
        if (registers >> reg & 1) {
            np_emit_pop(a, reg);
        }
    }
}

static void move_register(np_x86_code *a, int to, int from)
{
    if (to != from) {
        np_emit_general(a, NP_MOVE_TO_REG, to, np_register(from));
    }
}

static void move_kept_vectors(np_jit_function *f, np_x86_op op)
{
    for (int i = 0; i < own_convention()->kept_vectors; i++) {
        NP_EMIT(&f->code, op, KEPT_VECTOR_BYTES, 15 - i,
                .rm = np_memory(NP_SCRATCH, f->callers_vectors + i * KEPT_VECTOR_BYTES));
    }
}

void np_jit_emit_entry(np_jit_function *f)
{
    const convention *c = own_convention();
    np_x86_code *a = &f->code;
    f->entry = a->count;
    np_emit_branch_target(a);
    push_all(a, c->kept & (f->general_registers | ALWAYS_USED));
    move_register(a, NP_MAP_CALL, c->arguments[1]);
    np_emit_general(a, NP_MOVE_TO_REG, NP_CONSTANTS,
                    np_memory(c->arguments[0], offsetof(np_map_code, state)));
    np_emit_general(a, NP_MOVE_TO_REG, NP_SCRATCH,
                    np_memory(NP_MAP_CALL, offsetof(np_map_call, scratch)));
    f->callers_vectors = np_jit_reserve(f, c->kept_vectors * KEPT_VECTOR_BYTES);
    move_kept_vectors(f, NP_X86_STORE);
}

void np_jit_emit_exit(np_jit_function *f)
{
    move_kept_vectors(f, NP_X86_LOAD);
    np_emit_clear_upper(&f->code);
    pop_all(&f->code, own_convention()->kept & (f->general_registers | ALWAYS_USED));
    np_emit_return(&f->code);
}

static void move_vectors(np_jit_function *f, np_x86_op op, int place)
{
    for (int reg = 0; reg < 2 * f->graph->lanes; reg++) {
        NP_EMIT(&f->code, op, f->vector_bytes, reg,
                .rm = np_memory(NP_SCRATCH, place + reg * f->vector_bytes));
    }
}

void np_jit_emit_thunk(np_jit_function *f)
{
    const convention *c = own_convention();
    const uint32_t lost = (LOST_BY_BOTH | ALWAYS_USED) & ~c->kept;
    np_x86_code *a = &f->code;
    int vectors = np_jit_reserve(f, 2 * f->graph->lanes * f->vector_bytes);
    f->call_out_thunk = a->count;
    move_vectors(f, NP_X86_STORE, vectors);
    np_emit_clear_upper(a);
    push_all(a, lost);
    np_emit_push(a, NP_RBP);
    np_emit_general(a, NP_MOVE_TO_REG, NP_RBP, np_register(NP_RSP));
    np_emit_immediate(a, NP_AND, np_register(NP_RSP), -16);
    if (c->shadow_bytes > 0) {
        np_emit_immediate(a, NP_SUBTRACT, np_register(NP_RSP), c->shadow_bytes);
    }

    /* In this order, none overwrites the source of another. */
    move_register(a, c->arguments[2], NP_COLUMNS);
    move_register(a, c->arguments[1], NP_MAP_CALL);
    move_register(a, c->arguments[0], NP_TEMPORARY);
    np_emit_call_through(a, np_memory(NP_TEMPORARY, offsetof(np_call_out, run)));

    np_emit_general(a, NP_MOVE_TO_REG, NP_RSP, np_register(NP_RBP));
    np_emit_pop(a, NP_RBP);
    pop_all(a, lost);
    move_vectors(f, NP_X86_LOAD, vectors);
    np_emit_return(a);
}
