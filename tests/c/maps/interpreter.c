#include "support/map_case.h"

static void check_on_every_isa(test_sink *sinks, int count, const map_case *c, uint64_t *seed)
{
    np_program program = case_program(c);
    np_map_hints hints = {c->columns, c->rows * c->columns};
    if (random_bits(seed) % 4 == 0) { /* hints are only hints */
        hints = (np_map_hints){random_between(seed, 1, 40), random_between(seed, 1, 2000)};
    }
    for (int i = 0; i < count; i++) {
        np_map_code code;
        np_interpret(&sinks[i].sink, &program, hints, &code);
        check_case(c, &code, random_bits(seed));
        clear_sink(&sinks[i]);
    }
}

static void check_random_programs(int lanes, int operations, int programs)
{
    test_sink sinks[NK_ISA_COUNT];
    int count = 0;
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        count += open_sink(&sinks[count], isa);
    }
    uint64_t seed = (uint64_t)lanes * 1000 + (uint64_t)operations;
    static map_case c;
    for (int i = 0; i < programs; i++) {
        random_case(&c, &seed, lanes, operations);
        check_on_every_isa(sinks, count, &c, &seed);
    }
    for (int i = 0; i < count; i++) {
        close_sink(&sinks[i]);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_every_storage_in_every_layout),
        cmocka_unit_test(computes_each_opcode),
        cmocka_unit_test(reuses_tiles_in_long_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
