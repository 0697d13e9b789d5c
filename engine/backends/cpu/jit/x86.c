#include "backends/cpu/jit/x86.h"

#include <string.h>

#define LONGEST_INSTRUCTION 15

enum { PREFIX_NONE, PREFIX_66, PREFIX_F3 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };

const np_x86_encoding np_x86_encodings[NP_X86_OP_COUNT] = {
#define DESCRIBE(name, form, prefix, map, opcode, flags) \
    [NP_X86_##name] = {NP_FORM_##form, PREFIX_##prefix, MAP_##map, opcode, flags},
    NP_X86_OPS(DESCRIBE)
#undef DESCRIBE
};

/* Every instruction begins with this, and then cannot run out of room. */
static void begin(np_x86_code *a)
{
    if (a->count + LONGEST_INSTRUCTION > a->capacity) {
        a->capacity = 2 * a->capacity + 2048;
        uint8_t *bytes = np_region_bulk(a->region, a->capacity);
        a->bytes = a->bytes ? memcpy(bytes, a->bytes, a->count) : bytes;
    }
}

static inline void put(np_x86_code *a, int byte)
{
    a->bytes[a->count++] = (uint8_t)byte;
}

static inline void put_number(np_x86_code *a, int64_t number, int bytes)
{
    memcpy(a->bytes + a->count, &number, (size_t)bytes);
    a->count += (size_t)bytes;
}

static int bit(int number, int position)
{
    return number >> position & 1;
}

static bool fits_byte(int64_t number)
{
    return number >= INT8_MIN && number <= INT8_MAX;
}

/* EVEX scales a one-byte offset by a size that depends on the instruction, so it gets none but 0.
 */
static void put_operands(np_x86_code *a, int reg, np_rm rm, bool evex)
{
    int fields = (reg & 7) << 3;
    int base = rm.base & 7;
    if (!rm.memory) {
        put(a, 0xC0 | fields | base);
        return;
    }
    bool is_short = evex ? rm.offset == 0 : fits_byte(rm.offset);
    int mode = rm.offset == 0 && base != NP_RBP ? 0 : is_short ? 1 : 2;
    if (rm.scale != 0 || base == NP_RSP) {
        put(a, mode << 6 | fields | NP_RSP);
        put(a,
            (rm.scale ? __builtin_ctz(rm.scale) << 6 | (rm.index & 7) << 3 : NP_RSP << 3) | base);
    } else {
        put(a, mode << 6 | fields | base);
    }
    if (mode == 1) {
        put(a, rm.offset);
    } else if (mode == 2) {
        put_number(a, rm.offset, 4);
    }
}

static void put_vex(np_x86_code *a, const np_vector_instruction *in, np_x86_encoding encoding)
{
    int extensions = bit(in->reg, 3) << 2 | bit(in->rm.index, 3) << 1 | bit(in->rm.base, 3);
    int last = (~in->vvvv & 15) << 3 | (in->bytes == 32) << 2 | encoding.prefix;
    if (encoding.map == MAP_0F && (extensions & 3) == 0) {
        put(a, 0xC5);
        put(a, (~extensions & 4) << 5 | last);
    } else {
        put(a, 0xC4);
        put(a, (~extensions & 7) << 5 | encoding.map);
        put(a, last);
    }
}

static void put_evex(np_x86_code *a, const np_vector_instruction *in, np_x86_encoding encoding)
{
    int x = in->rm.memory ? bit(in->rm.index, 3) : bit(in->rm.base, 4);
    int extensions = bit(in->reg, 3) << 3 | x << 2 | bit(in->rm.base, 3) << 1 | bit(in->reg, 4);
    int high_v = bit(in->vvvv, 4) | bit(in->rm.index, 4);
    put(a, 0x62);
    put(a, (~extensions & 15) << 4 | encoding.map);
    put(a,
        (encoding.flags & NP_X86_DOUBLES ? 0x80 : 0) | (~in->vvvv & 15) << 3 | 4 | encoding.prefix);
    put(a, in->zeroing << 7 | in->bytes / 32 << 5 | (high_v ^ 1) << 3 | in->mask);
}

void np_emit_vector(np_x86_code *a, const np_vector_instruction *instruction)
{
    np_x86_encoding encoding = np_x86_encodings[instruction->op];
    bool evex = a->evex && !(encoding.flags & NP_X86_ONLY_VEX);
    int reg = instruction->reg;
    if (encoding.form == NP_FORM_SHIFT) {
        reg = instruction->op == NP_X86_SHIFT_LEFT    ? 6
              : instruction->op == NP_X86_SHIFT_RIGHT ? 4
                                                      : 2;
    }
    begin(a);
    if (evex) {
        put_evex(a, instruction, encoding);
    } else {
        put_vex(a, instruction, encoding);
    }
    put(a, encoding.opcode + 16 * instruction->order);
    put_operands(a, reg, instruction->rm, evex);
    if (encoding.flags & NP_X86_IMMEDIATE) {
        put(a, instruction->immediate);
    }
}

static void put_general(np_x86_code *a, int bytes, int opcode, int reg, np_rm rm)
{
    begin(a);
    if (bytes == 2) {
        put(a, 0x66);
    }
    put(a, 0x40 | (bytes == 8) << 3 | bit(reg, 3) << 2 | bit(rm.index, 3) << 1 | bit(rm.base, 3));
    put(a, opcode);
    put_operands(a, reg, rm, false);
}

void np_emit_general(np_x86_code *a, np_general_op op, int reg, np_rm rm)
{
    put_general(a, 8, (int)op, reg, rm);
}

void np_emit_narrow_move(np_x86_code *a, np_general_op op, int bytes, int reg, np_rm rm)
{
    put_general(a, bytes, (int)op - (bytes == 1), reg, rm);
}

void np_emit_immediate(np_x86_code *a, np_immediate_op op, np_rm rm, int64_t immediate)
{
    put_general(a, 8, fits_byte(immediate) ? 0x83 : 0x81, (int)op, rm);
    put_number(a, immediate, fits_byte(immediate) ? 1 : 4);
}

void np_emit_multiply(np_x86_code *a, int reg, np_rm rm, int64_t factor)
{
    put_general(a, 8, 0x69, reg, rm);
    put_number(a, factor, 4);
}

void np_emit_prefetch(np_x86_code *a, np_rm memory)
{
    begin(a);
    put(a, 0x40 | bit(memory.index, 3) << 1 | bit(memory.base, 3));
    put(a, 0x0F);
    put(a, 0x18);
    put_operands(a, 1, memory, false);
}

void np_emit_call_through(np_x86_code *a, np_rm rm)
{
    put_general(a, 4, 0xFF, 2, rm);
}

static void put_with_register(np_x86_code *a, int rex, int opcode, int reg)
{
    begin(a);
    if (rex != 0 || reg >= NP_R8) {
        put(a, 0x40 | rex | bit(reg, 3));
    }
    put(a, opcode | (reg & 7));
}

void np_emit_pointer(np_x86_code *a, int reg, const void *pointer)
{
    put_with_register(a, 8, 0xB8, reg);
    put_number(a, (int64_t)(intptr_t)pointer, 8);
}

void np_emit_push(np_x86_code *a, int reg)
{
    put_with_register(a, 0, 0x50, reg);
}

void np_emit_pop(np_x86_code *a, int reg)
{
    put_with_register(a, 0, 0x58, reg);
}

void np_emit_return(np_x86_code *a)
{
    begin(a);
    put(a, 0xC3);
}

void np_emit_clear_upper(np_x86_code *a)
{
    begin(a);
    put_number(a, 0x77F8C5, 3);
}

void np_emit_branch_target(np_x86_code *a)
{
    begin(a);
    put_number(a, 0xFA1E0FF3, 4);
}

size_t np_emit_jump(np_x86_code *a, np_jump kind, size_t target)
{
    begin(a);
    if (kind < NP_CALL) {
        put(a, 0x0F);
    }
    put(a, (int)kind);
    put_number(a, (int64_t)target - (int64_t)(a->count + 4), 4);
    return a->count;
}

void np_land_jump(np_x86_code *a, size_t jump)
{
    int32_t distance = (int32_t)(a->count - jump);
    memcpy(a->bytes + jump - 4, &distance, 4);
}
