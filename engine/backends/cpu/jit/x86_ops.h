/* The vector instructions that generated code uses. Each has the same opcode under VEX and EVEX,
 * unless it is listed as only one of them. */
#ifndef NP_JIT_X86_OPS_H
#define NP_JIT_X86_OPS_H

#include <stdint.h>

/* Where the operands go. Operand 0 is a register, and operand 1 a register or memory. */
typedef enum np_x86_form {
    NP_FORM_PLAIN,   /* result, then whichever of operands 0 and 1 it has */
    NP_FORM_SHIFT,   /* the result is in vvvv, and more of the opcode in reg */
    NP_FORM_OUT,     /* operand 0 is in reg, and the result or memory in r/m */
    NP_FORM_TIED,    /* the result overwrites operand 2 */
    NP_FORM_FUSED,   /* tied; the 213 and 231 orders are 16 and 32 opcodes on */
    NP_FORM_BLEND,   /* operand 2 is in the immediate */
    NP_FORM_TO_MASK, /* the result is a mask register */
    NP_FORM_OTHER    /* has code of its own */
} np_x86_form;

enum {
    NP_X86_IMMEDIATE = 1,
    NP_X86_COMMUTES = 2,
    NP_X86_DOUBLES = 4, /* sets EVEX.W */
    NP_X86_ONLY_VEX = 8
};

/* X(name, form, prefix, map, opcode, flags) */
#define NP_X86_OPS(X)                                              \
    X(LOAD, PLAIN, NONE, 0F, 0x10, 0)                              \
    X(STORE, OUT, NONE, 0F, 0x11, 0)                               \
    X(MOVE, PLAIN, NONE, 0F, 0x28, 0)                              \
    X(FROM_GENERAL, OTHER, 66, 0F, 0x6E, 0)                        \
    X(GATHER, OTHER, 66, 0F38, 0x90, 0)                            \
    X(BROADCAST_8, PLAIN, 66, 0F38, 0x78, 0)                       \
    X(BROADCAST_16, PLAIN, 66, 0F38, 0x79, 0)                      \
    X(BROADCAST_32, PLAIN, 66, 0F38, 0x58, 0)                      \
    X(INSERT_8, PLAIN, 66, 0F3A, 0x20, NP_X86_IMMEDIATE)           \
    X(INSERT_16, PLAIN, 66, 0F, 0xC4, NP_X86_IMMEDIATE)            \
    X(INSERT_32, PLAIN, 66, 0F3A, 0x22, NP_X86_IMMEDIATE)          \
    X(INSERT_128, PLAIN, 66, 0F3A, 0x38, NP_X86_IMMEDIATE)         \
    X(EXTRACT_8, OUT, 66, 0F3A, 0x14, NP_X86_IMMEDIATE)            \
    X(EXTRACT_16, OUT, 66, 0F3A, 0x15, NP_X86_IMMEDIATE)           \
    X(EXTRACT_32, OUT, 66, 0F3A, 0x16, NP_X86_IMMEDIATE)           \
    X(EXTRACT_128, OUT, 66, 0F3A, 0x39, NP_X86_IMMEDIATE)          \
    X(WIDEN_U8, PLAIN, 66, 0F38, 0x31, 0)                          \
    X(WIDEN_I8, PLAIN, 66, 0F38, 0x21, 0)                          \
    X(WIDEN_U16, PLAIN, 66, 0F38, 0x33, 0)                         \
    X(WIDEN_I16, PLAIN, 66, 0F38, 0x23, 0)                         \
    X(WIDEN_F16, PLAIN, 66, 0F38, 0x13, 0)                         \
    X(PACK_I16, PLAIN, 66, 0F, 0x6B, 0)                            \
    X(PACK_U16, PLAIN, 66, 0F38, 0x2B, 0)                          \
    X(PACK_I8, PLAIN, 66, 0F, 0x63, 0)                             \
    X(PACK_U8, PLAIN, 66, 0F, 0x67, 0)                             \
    X(PACK_F16, OUT, 66, 0F3A, 0x1D, NP_X86_IMMEDIATE)             \
    X(SHUFFLE_BYTES, PLAIN, 66, 0F38, 0x00, 0)                     \
    X(PERMUTE, PLAIN, 66, 0F38, 0x36, 0)                           \
    X(F32_ADD, PLAIN, NONE, 0F, 0x58, NP_X86_COMMUTES)             \
    X(F32_SUB, PLAIN, NONE, 0F, 0x5C, 0)                           \
    X(F32_MUL, PLAIN, NONE, 0F, 0x59, NP_X86_COMMUTES)             \
    X(F32_DIV, PLAIN, NONE, 0F, 0x5E, 0)                           \
    X(F32_MIN, PLAIN, NONE, 0F, 0x5D, 0)                           \
    X(F32_MAX, PLAIN, NONE, 0F, 0x5F, 0)                           \
    X(F32_SQRT, PLAIN, NONE, 0F, 0x51, 0)                          \
    X(F32_ROUND, PLAIN, 66, 0F3A, 0x08, NP_X86_IMMEDIATE)          \
    X(F32_FMA, FUSED, 66, 0F38, 0x98, 0)                           \
    X(F32_FMS, FUSED, 66, 0F38, 0x9A, 0)                           \
    X(F32_FNMA, FUSED, 66, 0F38, 0x9C, 0)                          \
    X(F32_AND, PLAIN, NONE, 0F, 0x54, NP_X86_COMMUTES)             \
    X(F32_NOT_AND, PLAIN, NONE, 0F, 0x55, 0)                       \
    X(F32_OR, PLAIN, NONE, 0F, 0x56, NP_X86_COMMUTES)              \
    X(F32_XOR, PLAIN, NONE, 0F, 0x57, NP_X86_COMMUTES)             \
    X(F32_COMPARE, PLAIN, NONE, 0F, 0xC2, NP_X86_IMMEDIATE)        \
    X(F32_FROM_I32, PLAIN, NONE, 0F, 0x5B, 0)                      \
    X(F32_NEAREST, PLAIN, 66, 0F, 0x5B, 0)                         \
    X(F32_TRUNCATE, PLAIN, F3, 0F, 0x5B, 0)                        \
    X(F64_FROM_I32, PLAIN, F3, 0F, 0xE6, 0)                        \
    X(F64_DIV, PLAIN, 66, 0F, 0x5E, NP_X86_DOUBLES)                \
    X(F64_TRUNCATE, PLAIN, 66, 0F, 0xE6, NP_X86_DOUBLES)           \
    X(I32_ADD, PLAIN, 66, 0F, 0xFE, NP_X86_COMMUTES)               \
    X(I32_SUB, PLAIN, 66, 0F, 0xFA, 0)                             \
    X(I32_MUL, PLAIN, 66, 0F38, 0x40, NP_X86_COMMUTES)             \
    X(I32_MIN, PLAIN, 66, 0F38, 0x39, NP_X86_COMMUTES)             \
    X(I32_MAX, PLAIN, 66, 0F38, 0x3D, NP_X86_COMMUTES)             \
    X(I32_ABS, PLAIN, 66, 0F38, 0x1E, 0)                           \
    X(I32_AND, PLAIN, 66, 0F, 0xDB, NP_X86_COMMUTES)               \
    X(I32_NOT_AND, PLAIN, 66, 0F, 0xDF, 0)                         \
    X(I32_OR, PLAIN, 66, 0F, 0xEB, NP_X86_COMMUTES)                \
    X(I32_XOR, PLAIN, 66, 0F, 0xEF, NP_X86_COMMUTES)               \
    X(I32_EQUAL, PLAIN, 66, 0F, 0x76, NP_X86_COMMUTES)             \
    X(I32_GREATER, PLAIN, 66, 0F, 0x66, 0)                         \
    X(SHIFT_LEFT, SHIFT, 66, 0F, 0x72, NP_X86_IMMEDIATE)           \
    X(SHIFT_RIGHT, SHIFT, 66, 0F, 0x72, NP_X86_IMMEDIATE)          \
    X(SHIFT_RIGHT_LOGICAL, SHIFT, 66, 0F, 0x72, NP_X86_IMMEDIATE)  \
    X(SHIFT_LEFT_BY, PLAIN, 66, 0F38, 0x47, 0)                     \
    X(SHIFT_RIGHT_BY, PLAIN, 66, 0F38, 0x46, 0)                    \
    X(SHIFT_RIGHT_LOGICAL_BY, PLAIN, 66, 0F38, 0x45, 0)            \
    X(STORE_64, OUT, 66, 0F, 0xD6, NP_X86_DOUBLES)                 \
    /* Only for AVX2. */                                           \
    X(LOAD_WHERE, OTHER, 66, 0F38, 0x2C, 0)                        \
    X(STORE_WHERE, OTHER, 66, 0F38, 0x2E, 0)                       \
    X(TEST_SIGNS, OTHER, 66, 0F38, 0x0E, 0)                        \
    X(BLEND_BY_SIGN, BLEND, 66, 0F3A, 0x4A, NP_X86_IMMEDIATE)      \
    X(BLEND_BY_BITS, PLAIN, 66, 0F3A, 0x0C, NP_X86_IMMEDIATE)      \
    X(SHUFFLE_HALVES, PLAIN, 66, 0F3A, 0x06, NP_X86_IMMEDIATE)     \
    X(SHUFFLE_LANES, PLAIN, NONE, 0F, 0xC6, NP_X86_IMMEDIATE)      \
    X(ZIP_LOW, PLAIN, NONE, 0F, 0x14, 0)                           \
    X(ZIP_HIGH, PLAIN, NONE, 0F, 0x15, 0)                          \
    /* Only for AVX-512. */                                        \
    X(INSERT_256, PLAIN, 66, 0F3A, 0x3A, NP_X86_IMMEDIATE)         \
    X(EXTRACT_256, OUT, 66, 0F3A, 0x3B, NP_X86_IMMEDIATE)          \
    X(PERMUTE_TWO, TIED, 66, 0F38, 0x7E, 0)                        \
    X(LOGIC, TIED, 66, 0F3A, 0x25, NP_X86_IMMEDIATE)               \
    X(BLEND_BY_MASK, PLAIN, 66, 0F38, 0x65, 0)                     \
    X(MASK_F32_COMPARE, TO_MASK, NONE, 0F, 0xC2, NP_X86_IMMEDIATE) \
    X(MASK_I32_EQUAL, TO_MASK, 66, 0F, 0x76, NP_X86_COMMUTES)      \
    X(MASK_I32_GREATER, TO_MASK, 66, 0F, 0x66, 0)                  \
    X(MASK_ANY_BITS, TO_MASK, 66, 0F38, 0x27, 0)                   \
    X(MASK_NO_BITS, TO_MASK, F3, 0F38, 0x27, 0)                    \
    X(MASK_OF_SIGNS, OTHER, F3, 0F38, 0x39, 0)                     \
    X(MASK_TO_LANES, OTHER, F3, 0F38, 0x38, 0)                     \
    X(MASK_SAME, OTHER, NONE, 0F, 0x46, NP_X86_ONLY_VEX)           \
    X(MASK_TEST, OTHER, NONE, 0F, 0x98, NP_X86_ONLY_VEX)

typedef enum np_x86_op {
    /* These four are nodes of a graph, but not instructions. */
    NP_X86_NOTHING,
    NP_X86_CONSTANT,
    NP_X86_CALL_OUT,
    NP_X86_QUOTIENT,
#define NP_ENUMERATE(name, form, prefix, map, opcode, flags) NP_X86_##name,
    NP_X86_OPS(NP_ENUMERATE)
#undef NP_ENUMERATE
        NP_X86_OP_COUNT
} np_x86_op;

typedef struct np_x86_encoding {
    uint8_t form, prefix, map, opcode, flags;
} np_x86_encoding;

extern const np_x86_encoding np_x86_encodings[NP_X86_OP_COUNT];

/* Immediates. */
enum { NP_X86_EQUAL = 0, NP_X86_UNEQUAL = 4, NP_X86_LESS = 0x11, NP_X86_AT_MOST = 0x12 };
enum { NP_X86_TO_NEAREST = 8, NP_X86_DOWN, NP_X86_UP, NP_X86_TO_ZERO };

#endif
