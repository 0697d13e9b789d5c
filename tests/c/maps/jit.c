/* Generated code against the same plain evaluation as the interpreter, so the two agree too. */
#include "backends/cpu/jit/jit.h"

#include "backends/cpu/jit/division.h"
#include "evex/emulator.h"
#include "support/map_case.h"
#include <Zydis/Zydis.h>
#include <math.h>

typedef struct target {
    int lanes;
    int share; /* of the programs: emulation is slow */
    test_sink t;
} target;

static target avx2 = {.lanes = 8, .share = 1};
static target avx512 = {.lanes = 16, .share = 4};

static target *open_target(void **state)
{
    target *to = *state;
    if (!open_sink(&to->t, NK_ISA_AVX2)) {
        skip();
    }
#ifdef HAS_EVEX_EMULATOR
    emulate_evex();
#endif
    return to;
}

static bool is_allowed(const ZydisDecodedInstruction *in, int lanes)
{
    switch (in->meta.isa_set) {
    case ZYDIS_ISA_SET_AVX:
    case ZYDIS_ISA_SET_AVX2:
    case ZYDIS_ISA_SET_AVX2GATHER:
    case ZYDIS_ISA_SET_FMA:
    case ZYDIS_ISA_SET_F16C:
        return lanes == 8 || in->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER;
    case ZYDIS_ISA_SET_AVX512F_128:
    case ZYDIS_ISA_SET_AVX512F_128N:
    case ZYDIS_ISA_SET_AVX512F_256:
    case ZYDIS_ISA_SET_AVX512F_512:
    case ZYDIS_ISA_SET_AVX512F_KOP:
    case ZYDIS_ISA_SET_AVX512BW_128:
    case ZYDIS_ISA_SET_AVX512BW_128N:
    case ZYDIS_ISA_SET_AVX512BW_512:
    case ZYDIS_ISA_SET_AVX512DQ_128N:
    case ZYDIS_ISA_SET_AVX512DQ_512:
        return lanes == 16;
    default:
        return in->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    }
}

static void check_decoding(const np_jit_pending *function, int lanes)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction in = {0};
    for (size_t at = 0; at < function->size; at += in.length) {
        assert_true(ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, function->bytes + at,
                                                               function->size - at, &in)));
        if (!is_allowed(&in, lanes)) {
            fail_msg("%s needs %s", ZydisMnemonicGetString(in.mnemonic),
                     ZydisISASetGetString(in.meta.isa_set));
        }
    }
    assert_int_equal(in.mnemonic, ZYDIS_MNEMONIC_RET);
}

/* False if the program is one for the interpreter. */
static bool check_generated(target *to, const map_case *c, uint64_t seed)
{
    np_program program = case_program(c);
    if (!np_jit_supports(to->t.context, &program)) {
        return false;
    }
    np_map_code code = {0};
    np_map_hints hints = {seed % 4 ? 1000 : c->columns, c->rows * c->columns};
    np_jit_add_lanes(&to->t.sink, &program, hints, to->lanes, &code);
    check_decoding(((np_jit_batch *)to->t.sink.backend_state)->items, to->lanes);
    assert_true(np_jit_finish(&to->t.sink));
    check_case(c, &code, seed);
    clear_sink(&to->t);
    return true;
}

static void check_random_programs(void **state, int operations, int programs)
{
    target *to = open_target(state);
    uint64_t seed = (uint64_t)operations;
    static map_case c;
    for (int checked = 0; checked < programs / to->share;) {
        random_case(&c, &seed, 2, operations);
        checked += check_generated(to, &c, random_bits(&seed));
    }
    close_sink(&to->t);
}

static void runs_short_programs(void **state)
{
    check_random_programs(state, 4, 1600);
}

static void spills_in_long_programs(void **state)
{
    check_random_programs(state, 70, 120);
}

static void check_copy(target *to, nk_storage storage, int stride, int channels, int columns)
{
    map_case c = {.rows = 1, .columns = columns};
    int from = case_stream(&c, NP_STREAM_READ, storage, stride, channels);
    int into = case_stream(&c, NP_STREAM_WRITE, storage, stride, channels);
    for (int channel = 0; channel < channels; channel++) {
        case_load(&c, from, channel);
    }
    for (int channel = 0; channel < channels; channel++) {
        case_store(&c, into, channel, (channel + 1) % channels);
    }
    for (uint64_t is_unhinted = 0; is_unhinted < 2; is_unhinted++) {
        assert_true(check_generated(to, &c, (uint64_t)columns * 4 + is_unhinted));
    }
}

static void stays_within_every_layout(void **state)
{
    static const nk_storage storages[] = {NK_BOOL, NK_U8,  NK_I8,  NK_U16,
                                          NK_I16,  NK_I32, NK_F16, NK_F32};
    target *to = open_target(state);
    for (size_t i = 0; i < sizeof storages / sizeof *storages; i++) {
        for (int stride = 1; stride <= 5; stride++) {
            for (int tail = 0; tail < to->lanes; tail++) {
                check_copy(to, storages[i], stride, stride < 5 ? stride : 1, 5 * to->lanes + tail);
            }
        }
    }
    close_sink(&to->t);
}

static void inlines_all_of_the_maths(void **state)
{
    target *to = open_target(state);
    for (nk_opcode opcode = NK_ATAN2; opcode <= NK_OPCODE_COUNT; opcode++) {
        map_case c = {.rows = 2, .columns = 200};
        int x = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
        int y = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
        int result =
            case_apply(&c, opcode < NK_OPCODE_COUNT ? opcode : NK_POW, NK_LANE_F32, x, y, 0);
        case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, result);
        assert_true(check_generated(to, &c, 1));
    }
    close_sink(&to->t);
}

static void limits_by_any_constant(void **state)
{
    static const double limits[] = {0.0, -0.0, 1, -1, INFINITY, NAN};
    target *to = open_target(state);
    for (int i = 0; i < 2 * 6; i++) {
        map_case c = {.rows = 1, .columns = 600};
        int x = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
        int limit = case_constant(&c, NK_LANE_F32, limits[i / 2]);
        int result = case_apply(&c, i % 2 ? NK_MIN : NK_MAX, NK_LANE_F32, x, limit, 0);
        case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, result);
        assert_true(check_generated(to, &c, 1));
    }
    close_sink(&to->t);
}

static void negates_any_operands_of_an_fma(void **state)
{
    target *to = open_target(state);
    for (int negated = 0; negated < 8; negated++) {
        map_case c = {.rows = 1, .columns = 90};
        int x[3];
        for (int k = 0; k < 3; k++) {
            x[k] = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
            x[k] = negated >> k & 1 ? case_apply(&c, NK_NEG, NK_LANE_F32, x[k], 0, 0) : x[k];
        }
        int result = case_apply(&c, NK_FMA, NK_LANE_F32, x[0], x[1], x[2]);
        case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, result);
        assert_true(check_generated(to, &c, 1));
    }
    close_sink(&to->t);
}

/* The divisor is one for each row, and then one for each column of three channels. */
static void shares_the_reciprocal_of_a_divisor(void **state)
{
    target *to = open_target(state);
    for (int channels = 1; channels <= 3; channels += 2) {
        map_case c = {.rows = 9, .columns = 150};
        int y = case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, channels > 1, 1), 0);
        int from = case_stream(&c, NP_STREAM_READ, NK_I8, channels, channels);
        int into = case_stream(&c, NP_STREAM_WRITE, NK_F32, channels, channels);
        int roots[3];
        for (int i = 0; i < channels; i++) {
            int x = case_apply(&c, NK_CONVERT, NK_LANE_F32, case_load(&c, from, i), 0, 0);
            roots[i] = case_apply(&c, NK_SQRT, NK_LANE_F32,
                                  case_apply(&c, NK_DIV, NK_LANE_F32, x, y, 0), 0, 0);
        }
        for (int i = 0; i < channels; i++) {
            case_store(&c, into, i, roots[i]);
        }
        const np_program program = case_program(&c);
        const np_jit_graph graph = {&to->t.sink, &program, to->lanes};
        assert_int_equal(np_jit_find_divisors(&graph, (np_map_hints){c.columns})[y].is_shared,
                         np_jit_is_wide(&graph));
        assert_true(check_generated(to, &c, 1));
    }
    close_sink(&to->t);
}

/* Each row starts at another place, from before the table to beyond it. */
static void gathers_runs_up_to_the_ends_of_a_table(void **state)
{
    target *to = open_target(state);
    for (int count = 1; count < 80; count += 13) {
        map_case c = {.rows = 100, .columns = 2 * to->lanes + 3};
        int counter = case_stream(&c, NP_STREAM_COUNTER, NK_I32, 1, 1);
        int table = case_stream(&c, NP_STREAM_TABLE, NK_F32, 0, 1);
        c.row_strides[counter] = 1;
        c.streams[table].table_count = count;
        int position = case_add(
            &c, (np_instruction){NK_INDEX, NK_LANE_I32, .stream = counter, .varies = true});
        position =
            case_apply(&c, NK_ADD, NK_LANE_I32, case_constant(&c, NK_LANE_I32, -20), position, 0);
        int found = case_add(&c, (np_instruction){NK_GATHER, NK_LANE_F32, {position}, table});
        case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, found);
        assert_true(check_generated(to, &c, 1));
    }
    close_sink(&to->t);
}

static void holds_more_than_the_registers_do(void **state)
{
    target *to = open_target(state);
    static map_case c;
    crowded_case(&c, 2, 2 * to->lanes + 3);
    assert_true(check_generated(to, &c, 1));
    close_sink(&to->t);
}

#define ON_BOTH(test)                                       \
    {#test " on AVX2", test, .initial_state = &avx2},       \
    {                                                       \
#test " on AVX-512", test, .initial_state = &avx512 \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(stays_within_every_layout),
        ON_BOTH(runs_short_programs),
        ON_BOTH(spills_in_long_programs),
        ON_BOTH(inlines_all_of_the_maths),
        ON_BOTH(limits_by_any_constant),
        ON_BOTH(negates_any_operands_of_an_fma),
        ON_BOTH(holds_more_than_the_registers_do),
        ON_BOTH(gathers_runs_up_to_the_ends_of_a_table),
        ON_BOTH(shares_the_reciprocal_of_a_divisor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
