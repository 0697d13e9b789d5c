/* The operations of scalar programs, and the types that they work on. Every instruction set, the
 * interpreter and generated code give the same bits for each, NaN payloads aside. */
#ifndef NK_OPCODES_H
#define NK_OPCODES_H

/* An element in memory. The numbers are those of the public element types. */
typedef enum nk_storage {
    NK_BOOL = 1,
    NK_U8,
    NK_I8,
    NK_U16,
    NK_I16,
    NK_U32,
    NK_I32,
    NK_I64,
    NK_F16,
    NK_F32,
    NK_F64,
    NK_STORAGE_END
} nk_storage;

/* An element in a register. Narrow integers widen to i32, u32 to i64 and f16 to f32. A bool is an
 * i32 mask: 0 or -1. */
typedef enum nk_lane { NK_LANE_F32, NK_LANE_I32, NK_LANE_F64, NK_LANE_I64, NK_LANE_COUNT } nk_lane;

/* X(opcode, name, operands). Unless noted, the operands have the lane of the result. */
#define NK_OPCODES(X)                                                                            \
    /* `immediate` holds the bits of the lane, in its low half for 32-bit lanes. */              \
    X(CONSTANT, constant, 0)                                                                     \
    /* Channel `immediate` of a stream. A stored value is always within the storage's range. */  \
    X(LOAD, load, 0)                                                                             \
    X(STORE, store, 1)                                                                           \
    /* The position of a counter stream, as i32 or i64. */                                       \
    X(INDEX, index, 0)                                                                           \
    /* The element of a table stream at an i32 or i64 position, clamped into the table. */       \
    X(GATHER, gather, 1)                                                                         \
    /* For n = `immediate`: i in [0, n) stays, i in [-n, 0) gains n, others fault and give 0. */ \
    X(CHECK_INDEX, check_index, 1)                                                               \
    /* Every lane. Integers wrap. MIN and MAX pass NaN on, and order -0 below +0. */             \
    X(ADD, add, 2)                                                                               \
    X(SUB, sub, 2)                                                                               \
    X(MUL, mul, 2)                                                                               \
    X(MIN, min, 2)                                                                               \
    X(MAX, max, 2)                                                                               \
    X(NEG, neg, 1)                                                                               \
    X(ABS, abs, 1)                                                                               \
    /* As C's / and % or fmod. An integer divisor of 0 gives 0, and -1 wraps. */                 \
    X(DIV, div, 2)                                                                               \
    X(REM, rem, 2)                                                                               \
    /* As C's pow. Integers wrap, and a negative power truncates, with 0 for a base of 0. */     \
    X(POW, pow, 2)                                                                               \
    /* Two operands of any one lane give a mask. Only NE holds for NaN. */                       \
    X(EQ, eq, 2)                                                                                 \
    X(NE, ne, 2)                                                                                 \
    X(LT, lt, 2)                                                                                 \
    X(LE, le, 2)                                                                                 \
    /* A mask, then the values where it is set and where it is clear. */                         \
    X(SELECT, select, 3)                                                                         \
    /* Integer lanes. A shift by less than 0 or the width or more shifts everything out. */      \
    X(AND, and, 2)                                                                               \
    X(OR, or, 2)                                                                                 \
    X(XOR, xor, 2)                                                                               \
    X(SHIFT_LEFT, shift_left, 2)                                                                 \
    X(SHIFT_RIGHT, shift_right, 2)                                                               \
    X(SHIFT_RIGHT_LOGICAL, shift_right_logical, 2)                                               \
    /* Wraps into the storage `immediate`: 8 and 16 bits in i32, u32 in i64. */                  \
    X(WRAP, wrap, 1)                                                                             \
    /* From any other lane. To an integer, a float truncates and saturates, with 0 for NaN. */   \
    X(CONVERT, convert, 1)                                                                       \
    /* The same bits in the other lane of the same width. */                                     \
    X(BITCAST, bitcast, 1)                                                                       \
    /* f32 to i32, saturated to the 8- or 16-bit storage `immediate`, with 0 for NaN. */         \
    X(NARROW_TRUNCATE, narrow_truncate, 1)                                                       \
    X(NARROW_NEAREST, narrow_nearest, 1)                                                         \
    /* Float lanes, correctly rounded. ROUND ties to even; ROUND_F16 gives the nearest f16. */   \
    X(FMA, fma, 3)                                                                               \
    X(SQRT, sqrt, 1)                                                                             \
    X(FLOOR, floor, 1)                                                                           \
    X(CEIL, ceil, 1)                                                                             \
    X(ROUND, round, 1)                                                                           \
    X(TRUNCATE, truncate, 1)                                                                     \
    X(ROUND_F16, round_f16, 1)                                                                   \
    /* Float lanes, approximated by our own maths. */                                            \
    X(ATAN2, atan2, 2)                                                                           \
    NK_UNARY_MATHS(X)

#define NK_UNARY_MATHS(X)                                      \
    X(EXP, exp, 1)                                             \
    X(EXP2, exp2, 1)                                           \
    X(DECAY, decay, 1) /* a quicker exp, only for x up to 0 */ \
    X(EXPM1, expm1, 1)                                         \
    X(LOG, log, 1)                                             \
    X(LOG2, log2, 1)                                           \
    X(LOG10, log10, 1)                                         \
    X(LOG1P, log1p, 1)                                         \
    X(SIGMOID, sigmoid, 1)                                     \
    X(ERF, erf, 1)                                             \
    X(SIN, sin, 1)                                             \
    X(COS, cos, 1)                                             \
    X(TAN, tan, 1)                                             \
    X(ASIN, asin, 1)                                           \
    X(ACOS, acos, 1)                                           \
    X(ATAN, atan, 1)                                           \
    X(SINH, sinh, 1)                                           \
    X(COSH, cosh, 1)                                           \
    X(TANH, tanh, 1)                                           \
    X(ASINH, asinh, 1)                                         \
    X(ACOSH, acosh, 1)                                         \
    X(ATANH, atanh, 1)

typedef enum nk_opcode {
#define NK_ENUMERATE(opcode, name, operands) NK_##opcode,
    NK_OPCODES(NK_ENUMERATE)
#undef NK_ENUMERATE
        NK_OPCODE_COUNT
} nk_opcode;

const char *nk_opcode_name(nk_opcode opcode);
int nk_opcode_operands(nk_opcode opcode);

nk_lane nk_storage_lane(nk_storage storage);
int nk_storage_size(nk_storage storage);

#endif
