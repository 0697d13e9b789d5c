#include "base/cpu.h"
#include "isa/checks.h"
#include "support/test.h"

static void check_where_it_runs(nk_isa isa, void (*check)(void))
{
    np_cpu cpu;
    np_cpu_detect(&cpu);
    if (!cpu.runs[isa]) {
        skip();
    }
    check();
}

#define TEST_ON(name, isa)                              \
    static void name##_matches_plain_c(void **state)    \
    {                                                   \
        (void)state;                                    \
        check_where_it_runs(isa, check_vectors_##name); \
    }

TEST_ON(scalar, NK_ISA_SCALAR)
#ifdef HAS_AVX2
TEST_ON(avx2, NK_ISA_AVX2)
#endif
#ifdef HAS_AVX512
TEST_ON(avx512, NK_ISA_AVX512)
#endif
#ifdef HAS_NEON
TEST_ON(neon, NK_ISA_NEON)
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalar_matches_plain_c),
#ifdef HAS_AVX2
        cmocka_unit_test(avx2_matches_plain_c),
#endif
#ifdef HAS_AVX512
        cmocka_unit_test(avx512_matches_plain_c),
#endif
#ifdef HAS_NEON
        cmocka_unit_test(neon_matches_plain_c),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
