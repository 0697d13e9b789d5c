/* Random scalar programs, and the values at which opcodes go wrong. */
#include "support/map_case.h"

#include <math.h>
#include <string.h>

#define PICK(seed, array) (array)[random_between(seed, 0, sizeof(array) / sizeof *(array)-1)]

static const nk_storage storage_of[NK_LANE_COUNT] = {NK_F32, NK_I32, NK_F64, NK_I64};
static const nk_storage narrow_storages[] = {NK_U8, NK_U8, NK_I8, NK_U16, NK_I16};

static double random_float(uint64_t *seed)
{
    static const double edges[] = {0,      0,    0.5,     1,     1.5,      2.5,   127.5,  255,
                                   255.5,  300,  32767.5, 65504, 65520,    65536, 0x1p31, 0x1p32,
                                   0x1p63, 1e-7, 1e-40,   3e38,  INFINITY, NAN};
    double size = random_bits(seed) % 3 ? random_unit(seed) * (random_bits(seed) % 4 ? 3 : 400)
                                        : PICK(seed, edges);
    return random_bits(seed) % 3 ? size : -size;
}

uint64_t random_element(uint64_t *seed, nk_storage storage)
{
    static const int64_t edges[] = {0,  0,   1,   -1,        2,         31,        32,       63,
                                    64, 255, 256, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    uint64_t bits = 0;
    if (storage == NK_F32) {
        float single = (float)random_float(seed);
        memcpy(&bits, &single, sizeof single);
    } else if (storage == NK_F64) {
        double real = random_float(seed);
        memcpy(&bits, &real, sizeof real);
    } else {
        uint64_t kind = random_bits(seed) % 3;
        bits = kind == 0 ? random_bits(seed)
                         : (uint64_t)(kind == 1 ? PICK(seed, edges) : random_between(seed, -9, 40));
    }
    return bits;
}

typedef struct maker {
    map_case *c;
    uint64_t *seed;
    int lanes;
} maker;

static bool one_in(maker *m, int n)
{
    return random_between(m->seed, 1, n) == 1;
}

static nk_lane any_lane(maker *m)
{
    return (nk_lane)random_between(m->seed, 0, m->lanes - 1);
}

static int any_stream(maker *m, np_stream_role role)
{
    static const int64_t strides[] = {1, 1, 1, 1, 1, 2, 5, 0, 0, 0, -1, -3};
    nk_storage storage = one_in(m, 3) ? NK_F32 : one_in(m, 4) ? NK_U8 : NK_STORAGE_END;
    while (storage == NK_STORAGE_END || (int)nk_storage_lane(storage) >= m->lanes) {
        storage = (nk_storage)random_between(m->seed, NK_BOOL, NK_F64);
    }
    bool written = role == NP_STREAM_WRITE;
    int channels = role <= NP_STREAM_WRITE && one_in(m, 3) ? (int)random_between(m->seed, 2, 4) : 1;
    int64_t stride =
        channels > 1 ? channels : strides[random_between(m->seed, 0, written ? 6 : 11)];
    int stream = case_stream(m->c, role, storage, stride, channels);
    int64_t *row_stride = &m->c->row_strides[stream];
    *row_stride += one_in(m, 2) ? random_between(m->seed, 1, 5) : 0;
    *row_stride *= one_in(m, 8) ? -1 : !written && one_in(m, 5) ? 0 : 1;
    m->c->streams[stream].table_count = random_between(m->seed, 1, 30);
    return stream;
}

/* Mostly a recent value, so that chains grow, but sometimes any, so that many stay alive. */
static int any_value(maker *m, nk_lane lane)
{
    int count = m->c->instruction_count;
    if (one_in(m, 6)) {
        return case_add(m->c, (np_instruction){
                                  NK_CONSTANT, lane,
                                  .immediate = (int64_t)random_element(m->seed, storage_of[lane])});
    }
    int value = (int)random_between(m->seed, count > 4 && one_in(m, 2) ? count - 4 : 0, count - 1);
    return m->c->instructions[value].lane == lane ? value
                                                  : case_apply(m->c, NK_CONVERT, lane, value, 0, 0);
}

static int any_mask(maker *m)
{
    nk_lane lane = any_lane(m);
    int a = any_value(m, lane);
    int b = any_value(m, lane);
    int mask =
        case_apply(m->c, (nk_opcode)random_between(m->seed, NK_EQ, NK_LE), NK_LANE_I32, a, b, 0);
    return one_in(m, 5) ? case_apply(m->c, (nk_opcode)random_between(m->seed, NK_AND, NK_XOR),
                                     NK_LANE_I32, mask, any_mask(m), 0)
                        : mask;
}

static int narrowed(maker *m, nk_storage storage)
{
    bool wraps = storage == NK_U32 || one_in(m, 3);
    nk_opcode opcode = wraps ? NK_WRAP : one_in(m, 2) ? NK_NARROW_NEAREST : NK_NARROW_TRUNCATE;
    nk_lane lane = nk_storage_lane(storage);
    int x = any_value(m, wraps ? lane : NK_LANE_F32);
    return case_add(m->c, (np_instruction){opcode, lane, {x}, .immediate = storage});
}

/* NaN is kept out, since its bits may differ. */
static void add_bitcast(maker *m, nk_lane lane)
{
    int x = any_value(m, lane);
    int ordered = case_apply(m->c, NK_EQ, NK_LANE_I32, x, x, 0);
    x = case_apply(m->c, NK_SELECT, lane, ordered, x, case_constant(m->c, lane, 1));
    case_apply(m->c, NK_BITCAST, (nk_lane)(lane ^ 1), x, 0, 0);
}

static void add_indexing(maker *m, nk_opcode opcode, nk_lane lane)
{
    np_instruction in = {opcode, lane, {any_value(m, lane)}};
    if (opcode == NK_CHECK_INDEX) {
        in.immediate = random_between(m->seed, 0, 20);
        if (!one_in(m, 4)) { /* in range, unless a lane that is not there counts */
            int bits =
                case_apply(m->c, NK_AND, lane, in.operands[0], case_constant(m->c, lane, 7), 0);
            in.operands[0] = case_apply(m->c, NK_SUB, lane, bits, case_constant(m->c, lane, 4), 0);
        }
    } else if (m->c->stream_count < NP_MAX_STREAMS / 2) {
        in.stream = any_stream(m, opcode == NK_INDEX ? NP_STREAM_COUNTER : NP_STREAM_TABLE);
        in.lane = opcode == NK_INDEX ? lane : nk_storage_lane(m->c->streams[in.stream].storage);
    } else {
        return;
    }
    case_add(m->c, in);
}

static void add_operation(maker *m)
{
    nk_opcode last = one_in(m, 5) ? NK_OPCODE_COUNT - 1 : NK_ROUND_F16;
    nk_opcode opcode = (nk_opcode)random_between(m->seed, NK_INDEX, one_in(m, 4) ? NK_ABS : last);
    nk_lane lane = any_lane(m);
    if (opcode <= NK_CHECK_INDEX || (opcode >= NK_AND && opcode <= NK_WRAP)) {
        lane |= 1;
    } else if (opcode >= NK_FMA) {
        lane &= ~1U;
    }
    if (opcode <= NK_CHECK_INDEX) {
        add_indexing(m, opcode, lane);
    } else if (opcode >= NK_EQ && opcode <= NK_LE) {
        any_mask(m);
    } else if (opcode == NK_WRAP || opcode == NK_NARROW_NEAREST || opcode == NK_NARROW_TRUNCATE) {
        narrowed(m, lane == NK_LANE_I64 ? NK_U32 : PICK(m->seed, narrow_storages));
    } else if (opcode == NK_BITCAST) {
        add_bitcast(m, lane);
    } else if (opcode != NK_CONVERT) {
        np_instruction in = {opcode, lane};
        for (int k = 0; k < nk_opcode_operands(opcode); k++) {
            in.operands[k] = opcode == NK_SELECT && k == 0 ? any_mask(m) : any_value(m, lane);
        }
        case_add(m->c, in);
    }
}

static int stored_value(maker *m, nk_storage storage)
{
    nk_lane lane = nk_storage_lane(storage);
    if (storage == NK_BOOL) {
        return any_mask(m);
    }
    if (storage == NK_F16) {
        return case_apply(m->c, NK_ROUND_F16, lane, any_value(m, lane), 0, 0);
    }
    return storage == storage_of[lane] ? any_value(m, lane) : narrowed(m, storage);
}

/* Sometimes into the memory of the read stream `twin`. */
static int written_stream(maker *m, int twin)
{
    map_case *c = m->c;
    int stream = any_stream(m, NP_STREAM_WRITE);
    bool distinct = c->streams[twin].role == NP_STREAM_READ && c->streams[twin].column_stride > 0 &&
                    c->row_strides[twin] != 0;
    if (distinct && one_in(m, 2)) {
        c->streams[stream] = c->streams[twin];
        c->streams[stream].role = NP_STREAM_WRITE;
        c->row_strides[stream] = c->row_strides[twin];
        c->overwrites[stream] = 1 + twin;
    }
    return stream;
}

static void remove_dead(map_case *c)
{
    int places[MAP_CASE_INSTRUCTIONS] = {0};
    for (int i = c->instruction_count - 1; i >= 0; i--) {
        const np_instruction *in = &c->instructions[i];
        places[i] |= in->opcode == NK_STORE;
        for (int k = 0; places[i] && k < nk_opcode_operands(in->opcode); k++) {
            places[in->operands[k]] = 1;
        }
    }
    int count = 0;
    for (int i = 0; i < c->instruction_count; i++) {
        np_instruction in = c->instructions[i];
        for (int k = 0; k < 3; k++) {
            in.operands[k] = k < nk_opcode_operands(in.opcode) ? places[in.operands[k]] : 0;
        }
        if (places[i]) {
            places[i] = count;
            c->instructions[count++] = in;
        }
    }
    c->instruction_count = count;
}

void random_case(map_case *c, uint64_t *seed, int lanes, int operations)
{
    maker m = {c, seed, lanes};
    *c = (map_case){.columns = random_between(seed, 1,
                                              one_in(&m, 30)  ? 1200
                                              : one_in(&m, 2) ? 9
                                                              : 150)};
    c->rows =
        one_in(&m, 3) ? 1 : random_between(seed, 2, c->columns < 10 && one_in(&m, 4) ? 90 : 3);
    int reads = (int)random_between(seed, 1, operations > 30 ? 14 : 4);
    for (int i = 0; i < reads; i++) {
        int stream = any_stream(&m, NP_STREAM_READ);
        for (int channel = 0; channel < c->streams[stream].channels; channel++) {
            case_load(c, stream, channel);
        }
    }
    for (int i = 0; i < operations && c->instruction_count < MAP_CASE_INSTRUCTIONS / 3; i++) {
        add_operation(&m);
    }
    int first_written = c->stream_count;
    int writes = (int)random_between(seed, 1, operations > 30 ? 6 : 3);
    int values[6][NP_MAX_CHANNELS] = {{0}};
    for (int i = 0; i < writes; i++) {
        const np_stream *stream = &c->streams[written_stream(&m, i)];
        for (int channel = 0; channel < stream->channels; channel++) {
            values[i][channel] = stored_value(&m, stream->storage);
        }
    }
    for (int i = 0; i < writes; i++) {
        for (int channel = 0; channel < c->streams[first_written + i].channels; channel++) {
            case_store(c, first_written + i, channel, values[i][channel]);
        }
    }
    remove_dead(c);
}
