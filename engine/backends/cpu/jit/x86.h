/* An assembler for the part of x86-64 that generated code uses. */
#ifndef NP_JIT_X86_H
#define NP_JIT_X86_H

#include "backends/cpu/jit/x86_ops.h"
#include "base/region.h"

enum {
    NP_RAX,
    NP_RCX,
    NP_RDX,
    NP_RBX,
    NP_RSP,
    NP_RBP,
    NP_RSI,
    NP_RDI,
    NP_R8,
    NP_R9,
    NP_R10,
    NP_R11,
    NP_R12,
    NP_R13,
    NP_R14,
    NP_R15
};

typedef struct np_x86_code {
    np_region *region;
    bool evex;
    uint8_t *bytes;
    size_t count, capacity;
} np_x86_code;

/* A register, or the memory at base + index * scale + offset. */
typedef struct np_rm {
    int32_t offset;
    uint8_t base; /* or the register itself */
    uint8_t index;
    uint8_t scale; /* 0 without an index */
    bool memory;
} np_rm;

static inline np_rm np_register(int number)
{
    return (np_rm){.base = (uint8_t)number};
}

static inline np_rm np_memory(int base, int64_t offset)
{
    return (np_rm){.offset = (int32_t)offset, .base = (uint8_t)base, .memory = true};
}

typedef struct np_vector_instruction {
    np_x86_op op;
    int bytes; /* 16, 32 or 64 */
    int reg, vvvv;
    np_rm rm;
    int immediate;
    int order; /* of a fused form: 0, 1 and 2 stand for 132, 213 and 231 */
    int mask;  /* register, or 0 */
    bool zeroing;
} np_vector_instruction;

void np_emit_vector(np_x86_code *a, const np_vector_instruction *instruction);
#define NP_EMIT(a, ...) np_emit_vector(a, &(np_vector_instruction){__VA_ARGS__})

/* On 64-bit general registers. */
typedef enum np_general_op {
    NP_ADD_TO_RM = 0x01,
    NP_ADD_TO_REG = 0x03,
    NP_MOVE_TO_RM = 0x89,
    NP_MOVE_TO_REG = 0x8B,
    NP_ADDRESS_TO_REG = 0x8D
} np_general_op;

typedef enum np_immediate_op {
    NP_ADD = 0,
    NP_AND = 4,
    NP_SUBTRACT = 5,
    NP_COMPARE = 7
} np_immediate_op;

void np_emit_general(np_x86_code *a, np_general_op op, int reg, np_rm rm);
void np_emit_immediate(np_x86_code *a, np_immediate_op op, np_rm rm, int64_t immediate);
void np_emit_multiply(np_x86_code *a, int reg, np_rm rm, int64_t factor);
void np_emit_pointer(np_x86_code *a, int reg, const void *pointer);

/* One of the two moves, of 1, 2 or 4 bytes. */
void np_emit_narrow_move(np_x86_code *a, np_general_op op, int bytes, int reg, np_rm rm);

/* It never faults. */
void np_emit_prefetch(np_x86_code *a, np_rm memory);

void np_emit_push(np_x86_code *a, int reg);
void np_emit_pop(np_x86_code *a, int reg);
void np_emit_call_through(np_x86_code *a, np_rm rm);
void np_emit_return(np_x86_code *a);
void np_emit_clear_upper(np_x86_code *a);
void np_emit_branch_target(np_x86_code *a);

typedef enum np_jump {
    NP_IF_ZERO = 0x84,
    NP_IF_NOT_ZERO = 0x85,
    NP_IF_LESS = 0x8C,
    NP_IF_AT_LEAST = 0x8D,
    NP_CALL = 0xE8,
    NP_ALWAYS = 0xE9
} np_jump;

/* To an earlier `count`, or else to where np_land_jump() is later given the result. */
size_t np_emit_jump(np_x86_code *a, np_jump kind, size_t target);
void np_land_jump(np_x86_code *a, size_t jump);

#endif
