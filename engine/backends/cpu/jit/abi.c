/* The System V calling convention. The first two arguments arrive in NP_CONSTANTS and NP_MAP_CALL.
 */
#include "backends/cpu/jit/function.h"

#include "backends/cpu/jit/call_out.h"
#include "base/checked.h"

static const int kept_by_callee[] = {NP_RBX, NP_RBP, NP_R12, NP_R13, NP_R14, NP_R15};
static const int kept_by_caller[] = {NP_RCX, NP_RDX, NP_RSI, NP_RDI, NP_R8, NP_R9, NP_R10, NP_R11};
static const int arguments[] = {NP_RDI, NP_RSI, NP_RDX};

static void push_all(np_x86_code *a, const int *registers, size_t count, uint32_t chosen)
{
    for (size_t i = 0; i < count; i++) {
        if (chosen >> registers[i] & 1) {
            np_emit_push(a, registers[i]);
        }
    }
}

static void pop_all(np_x86_code *a, const int *registers, size_t count, uint32_t chosen)
{
    for (size_t i = count; i-- > 0;) {
        if (chosen >> registers[i] & 1) {
            np_emit_pop(a, registers[i]);
        }
    }
}

void np_jit_emit_entry(np_jit_function *f)
{
    np_x86_code *a = &f->code;
    f->entry = a->count;
    np_emit_branch_target(a);
    push_all(a, kept_by_callee, NP_COUNT(kept_by_callee), f->general_registers);
    np_emit_general(a, NP_MOVE_TO_REG, NP_CONSTANTS,
                    np_memory(arguments[0], offsetof(np_map_code, state)));
    np_emit_general(a, NP_MOVE_TO_REG, NP_SCRATCH,
                    np_memory(NP_MAP_CALL, offsetof(np_map_call, scratch)));
}

void np_jit_emit_exit(np_jit_function *f)
{
    np_emit_clear_upper(&f->code);
    pop_all(&f->code, kept_by_callee, NP_COUNT(kept_by_callee), f->general_registers);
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
    np_x86_code *a = &f->code;
    int vectors = np_jit_reserve(f, 2 * f->graph->lanes * f->vector_bytes);
    f->call_out_thunk = a->count;
    move_vectors(f, NP_X86_STORE, vectors);
    np_emit_clear_upper(a);
    push_all(a, kept_by_caller, NP_COUNT(kept_by_caller), UINT32_MAX);
    np_emit_push(a, NP_RBP);
    np_emit_general(a, NP_MOVE_TO_REG, NP_RBP, np_register(NP_RSP));
    np_emit_immediate(a, NP_AND, np_register(NP_RSP), -16);

    np_emit_general(a, NP_MOVE_TO_REG, arguments[0], np_register(NP_TEMPORARY));
    np_emit_general(a, NP_MOVE_TO_REG, arguments[2], np_register(NP_COLUMNS));
    np_emit_call_through(a, np_memory(NP_TEMPORARY, offsetof(np_call_out, run)));

    np_emit_general(a, NP_MOVE_TO_REG, NP_RSP, np_register(NP_RBP));
    np_emit_pop(a, NP_RBP);
    pop_all(a, kept_by_caller, NP_COUNT(kept_by_caller), UINT32_MAX);
    move_vectors(f, NP_X86_LOAD, vectors);
    np_emit_return(a);
}
