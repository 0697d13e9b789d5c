/* The interpreter against a plain evaluation, on every instruction set that runs here. */
#include "support/map_case.h"

static test_sink sinks[NK_ISA_COUNT];
static int sink_count;
static map_case c;

static int open_sinks(void **state)
{
    (void)state;
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        sink_count += open_sink(&sinks[sink_count], isa);
    }
    return sink_count == 0;
}

static int close_sinks(void **state)
{
    (void)state;
    while (sink_count > 0) {
        close_sink(&sinks[--sink_count]);
    }
    return 0;
}

static void check_on_every_isa(uint64_t *seed)
{
    np_program program = case_program(&c);
    np_map_hints hints = {c.columns, c.rows * c.columns};
    if (random_bits(seed) % 4 == 0) { /* hints are only hints */
        hints = (np_map_hints){random_between(seed, 1, 40), random_between(seed, 1, 2000)};
    } else if (random_bits(seed) % 4 == 0) { /* so long that tiles are fetched ahead */
        hints = (np_map_hints){INT32_MAX, INT32_MAX};
    }
    for (int i = 0; i < sink_count; i++) {
        np_map_code code;
        np_interpret(&sinks[i].sink, &program, hints, &code);
        check_case(&c, &code, random_bits(seed));
        clear_sink(&sinks[i]);
    }
}

static void check_random_programs(int lanes, int operations, int programs)
{
    uint64_t seed = (uint64_t)lanes * 1000 + (uint64_t)operations;
    for (int i = 0; i < programs; i++) {
        random_case(&c, &seed, lanes, operations);
        check_on_every_isa(&seed);
    }
}

static void moves_every_storage_in_every_layout(void **state)
{
    (void)state;
    check_random_programs(4, 0, 1000);
}

static void computes_each_opcode(void **state)
{
    (void)state;
    check_random_programs(2, 2, 1500);
    check_random_programs(4, 3, 2500);
}

static void reuses_tiles_in_long_programs(void **state)
{
    (void)state;
    check_random_programs(4, 60, 150);
}

static void takes_the_most_streams(void **state)
{
    (void)state;
    uint64_t seed = 1;
    crowded_case(&c, 40, 3);
    check_on_every_isa(&seed);
    crowded_case(&c, 3, 70);
    check_on_every_isa(&seed);
}

/* Bit 0 of `shape` swaps the first step's operands, bit 1 the second's, and bit 2 makes the others
 * constants. */
static void make_pair(nk_opcode first, nk_opcode second, int shape)
{
    c = (map_case){.rows = 1, .columns = 75};
    int value = case_load(
        &c, case_stream(&c, NP_STREAM_READ, first == NK_CONVERT ? NK_I32 : NK_F32, 1, 1), 0);
    for (int step = 0; step < 2; step++) {
        nk_opcode opcode = step ? second : first;
        int operands[2] = {value, value};
        if (nk_opcode_operands(opcode) == 2) {
            operands[shape >> step & 1] =
                shape & 4 ? case_constant(&c, NK_LANE_F32, opcode == NK_MAX ? 0 : 1.5)
                          : case_load(&c, case_stream(&c, NP_STREAM_READ, NK_F32, 1, 1), 0);
        }
        value = case_apply(&c, opcode, NK_LANE_F32, operands[0], operands[1], 0);
    }
    case_store(&c, case_stream(&c, NP_STREAM_WRITE, NK_F32, 1, 1), 0, value);
}

static void merges_pairs_of_operations(void **state)
{
    (void)state;
    static const nk_opcode opcodes[] = {NK_ADD, NK_SUB, NK_MUL,  NK_MIN,    NK_MAX,
                                        NK_NEG, NK_ABS, NK_SQRT, NK_CONVERT};
    uint64_t seed = 1;
    for (int i = 0; i < 9 * 8 * 8; i++) {
        make_pair(opcodes[i % 9], opcodes[i / 9 % 8], i / (9 * 8));
        check_on_every_isa(&seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_every_storage_in_every_layout),
        cmocka_unit_test(computes_each_opcode),
        cmocka_unit_test(reuses_tiles_in_long_programs),
        cmocka_unit_test(takes_the_most_streams),
        cmocka_unit_test(merges_pairs_of_operations),
    };
    return cmocka_run_group_tests(tests, open_sinks, close_sinks);
}
