/* Scalar programs one element at a time, straight from the words of kernels/opcodes.h. */
#include "support/map_case.h"

#include "kernels/half.h"
#include "kernels/maths.h"
#include <math.h>
#include <string.h>

/* A float of either lane is in `real`, and an integer of either lane in `whole`. */
typedef struct number {
    double real;
    int64_t whole;
} number;

static bool is_float(nk_lane lane)
{
    return lane == NK_LANE_F32 || lane == NK_LANE_F64;
}

static number read_element(const void *from, nk_storage storage)
{
    switch (storage) {
    case NK_BOOL:
        return (number){.whole = *(const uint8_t *)from ? -1 : 0};
    case NK_U8:
        return (number){.whole = *(const uint8_t *)from};
    case NK_I8:
        return (number){.whole = (int64_t) * (const int8_t *)from};
    case NK_U16:
        return (number){.whole = *(const uint16_t *)from};
    case NK_I16:
        return (number){.whole = *(const int16_t *)from};
    case NK_U32:
        return (number){.whole = *(const uint32_t *)from};
    case NK_I32:
        return (number){.whole = *(const int32_t *)from};
    case NK_I64:
        return (number){.whole = *(const int64_t *)from};
    case NK_F16:
        return (number){.real = nk_half_to_float(*(const uint16_t *)from)};
    case NK_F32:
        return (number){.real = *(const float *)from};
    default:
        return (number){.real = *(const double *)from};
    }
}

static void write_element(void *to, nk_storage storage, number x)
{
    if (storage == NK_F16) {
        *(uint16_t *)to = nk_half_from_double(x.real);
    } else if (storage == NK_F32) {
        *(float *)to = (float)x.real;
    } else if (storage == NK_F64) {
        *(double *)to = x.real;
    } else {
        x.whole = storage == NK_BOOL ? x.whole != 0 : x.whole;
        memcpy(to, &x.whole, (size_t)nk_storage_size(storage));
    }
}

static number from_bits(int64_t bits, nk_lane lane)
{
    union {
        int64_t bits;
        float single;
        double real;
    } view = {bits};
    return lane == NK_LANE_F32 ? (number){.real = view.single} : (number){view.real, bits};
}

static int64_t to_bits(number x, nk_lane lane)
{
    union {
        double real;
        float single;
        int64_t bits;
    } view = {x.real};
    if (lane == NK_LANE_F32) {
        view.single = (float)x.real;
    }
    return is_float(lane) ? view.bits : x.whole;
}

/* The maths has tests of its own. Here it only has to be the right function of the right values. */
static double approximate(nk_opcode opcode, nk_lane lane, double a, double b)
{
    const nk_maths *maths = nk_kernels_for(NK_ISA_SCALAR)->maths;
    float singles[2] = {(float)a, (float)b};
    if (lane == NK_LANE_F32) {
        maths->f32[opcode](singles, singles, singles + 1, 1);
        return singles[0];
    }
    maths->f64[opcode](&a, &a, &b, 1);
    return a;
}

/* A double has enough bits that rounding it to f32 afterwards is right, for all but FMA. */
static double on_floats(nk_opcode opcode, nk_lane lane, double a, double b, double c)
{
    bool unordered = isnan(a) || isnan(b);
    switch (opcode) {
    case NK_ADD:
        return a + b;
    case NK_SUB:
        return a - b;
    case NK_MUL:
        return a * b;
    case NK_DIV:
        return a / b;
    case NK_REM:
        return fmod(a, b);
    case NK_MIN:
        return unordered ? NAN : a != b ? fmin(a, b) : signbit(a) ? a : b;
    case NK_MAX:
        return unordered ? NAN : a != b ? fmax(a, b) : signbit(a) ? b : a;
    case NK_NEG:
        return -a;
    case NK_ABS:
        return fabs(a);
    case NK_FMA:
        return lane == NK_LANE_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case NK_SQRT:
        return sqrt(a);
    case NK_FLOOR:
        return floor(a);
    case NK_CEIL:
        return ceil(a);
    case NK_ROUND:
        return nearbyint(a);
    case NK_TRUNCATE:
        return trunc(a);
    case NK_ROUND_F16:
        return nk_half_to_float(nk_half_from_double(a));
    default:
        return approximate(opcode, lane, a, b);
    }
}

static uint64_t raise_to(uint64_t base, uint64_t exponent)
{
    if (exponent == 0) {
        return 1;
    }
    uint64_t root = raise_to(base, exponent / 2);
    return root * root * (exponent % 2 ? base : 1);
}

static uint64_t on_integers(nk_opcode opcode, int width, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a;
    uint64_t y = (uint64_t)b;
    bool shifts_out = b < 0 || b >= width;
    switch (opcode) {
    case NK_ADD:
        return x + y;
    case NK_SUB:
        return x - y;
    case NK_MUL:
        return x * y;
    case NK_DIV:
        return b == 0 ? 0 : b == -1 ? -x : (uint64_t)(a / b);
    case NK_REM:
        return b == 0 || b == -1 ? 0 : (uint64_t)(a % b);
    case NK_POW:
        return b >= 0 ? raise_to(x, y) : a == 1 || a == -1 ? raise_to(x, y % 2) : 0;
    case NK_MIN:
        return a < b ? x : y;
    case NK_MAX:
        return a > b ? x : y;
    case NK_NEG:
        return -x;
    case NK_ABS:
        return a < 0 ? -x : x;
    case NK_AND:
        return x & y;
    case NK_OR:
        return x | y;
    case NK_XOR:
        return x ^ y;
    case NK_SHIFT_LEFT:
        return shifts_out ? 0 : x << b;
    case NK_SHIFT_RIGHT:
        return (uint64_t)(shifts_out ? -(a < 0) : a >> b);
    default:
        return shifts_out ? 0 : (width == 32 ? (uint32_t)x : x) >> b;
    }
}

static int64_t saturate(double x, nk_storage storage)
{
    bool is_signed = storage != NK_U8 && storage != NK_U16;
    int bits = 8 * nk_storage_size(storage) - is_signed;
    int64_t most = (int64_t)(((uint64_t)1 << bits) - 1);
    int64_t least = is_signed ? -most - 1 : 0;
    return isnan(x) ? 0 : x >= (double)most ? most : x <= (double)least ? least : (int64_t)x;
}

static number convert(number x, nk_lane from, nk_lane to)
{
    if (is_float(from)) {
        return (number){x.real, saturate(x.real, to == NK_LANE_I32 ? NK_I32 : NK_I64)};
    }
    return (number){to == NK_LANE_F32 ? (float)x.whole : (double)x.whole, x.whole};
}

static bool compare(nk_opcode opcode, nk_lane lane, number a, number b)
{
    bool less = is_float(lane) ? a.real < b.real : a.whole < b.whole;
    bool equal = is_float(lane) ? a.real == b.real : a.whole == b.whole;
    return opcode == NK_EQ ? equal : opcode == NK_NE ? !equal : less || (opcode == NK_LE && equal);
}

static number wrap(int64_t x, nk_storage storage)
{
    int unused = 64 - 8 * nk_storage_size(storage);
    uint64_t top = (uint64_t)x << unused;
    return (number){.whole = storage == NK_I8 || storage == NK_I16 ? (int64_t)top >> unused
                                                                   : (int64_t)(top >> unused)};
}

static number compute(const np_instruction *in, nk_lane from, number a, number b, number c)
{
    switch (in->opcode) {
    case NK_CONSTANT:
        return from_bits(in->immediate, in->lane);
    case NK_EQ:
    case NK_NE:
    case NK_LT:
    case NK_LE:
        return (number){.whole = -(int64_t)compare(in->opcode, from, a, b)};
    case NK_SELECT:
        return a.whole ? b : c;
    case NK_WRAP:
        return wrap(a.whole, (nk_storage)in->immediate);
    case NK_CONVERT:
        return convert(a, from, in->lane);
    case NK_BITCAST:
        return from_bits(to_bits(a, from), in->lane);
    case NK_NARROW_TRUNCATE:
        return (number){.whole = saturate(a.real, (nk_storage)in->immediate)};
    case NK_NARROW_NEAREST:
        return (number){.whole = saturate(nearbyint(a.real), (nk_storage)in->immediate)};
    default:
        break;
    }
    if (is_float(in->lane)) {
        return (number){.real = on_floats(in->opcode, in->lane, a.real, b.real, c.real)};
    }
    int width = in->lane == NK_LANE_I32 ? 32 : 64;
    return (number){.whole = (int64_t)on_integers(in->opcode, width, a.whole, b.whole)};
}

static number access(const np_instruction *in, const np_stream *stream, np_stream_cursor cursor,
                     int64_t row, int64_t column, number a)
{
    if (in->opcode == NK_INDEX) {
        return (number){.whole = cursor.at.position + row * cursor.row_step +
                                 column * stream->column_stride};
    }
    int size = nk_storage_size(stream->storage);
    if (in->opcode == NK_GATHER) {
        int64_t at = a.whole < 0                      ? 0
                     : a.whole >= stream->table_count ? stream->table_count - 1
                                                      : a.whole;
        return read_element(cursor.at.address + at * size, stream->storage);
    }
    char *at = cursor.at.address + row * cursor.row_step +
               (column * stream->column_stride + in->immediate) * size;
    if (in->opcode == NK_STORE) {
        write_element(at, stream->storage, a);
    }
    return read_element(at, stream->storage);
}

static bool evaluate_column(const map_case *c, const np_stream_cursor *cursors, int64_t row,
                            int64_t column, number *values)
{
    bool faults = false;
    for (int i = 0; i < c->instruction_count; i++) {
        const np_instruction *in = &c->instructions[i];
        number a = values[in->operands[0]];
        number x = {0};
        if (in->opcode == NK_CHECK_INDEX) {
            bool inside = a.whole >= -in->immediate && a.whole < in->immediate;
            x.whole = inside ? (a.whole + in->immediate) % in->immediate : 0;
            faults |= !inside;
        } else if (in->opcode >= NK_LOAD && in->opcode <= NK_GATHER) {
            x = access(in, &c->streams[in->stream], cursors[in->stream], row, column, a);
        } else {
            x = compute(in, c->instructions[in->operands[0]].lane, a, values[in->operands[1]],
                        values[in->operands[2]]);
        }
        x.real = in->lane == NK_LANE_F32 ? (float)x.real : x.real;
        x.whole = in->lane == NK_LANE_I32 ? (int32_t)x.whole : x.whole;
        values[i] = x;
    }
    return faults;
}

bool evaluate_case(const map_case *c, const np_stream_cursor *cursors)
{
    number values[MAP_CASE_INSTRUCTIONS] = {{0}};
    bool faults = false;
    for (int64_t row = 0; row < c->rows; row++) {
        for (int64_t column = 0; column < c->columns; column++) {
            faults |= evaluate_column(c, cursors, row, column, values);
        }
    }
    return faults;
}
