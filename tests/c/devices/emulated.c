/* The CUDA source of the kernels runs on the CPU, through the whole of the driver. */
#include "stand_in/workloads.h"

static void agrees_with_the_cpu(void **state)
{
    if (!HAS_EMULATOR) {
        skip();
    }
    driver->emulates = true;
    neap_tensor *inputs[MOST_PORTS], *got[MOST_PORTS] = {0}, *expected[MOST_PORTS] = {0};
    random_inputs(*state, inputs);
    run_workload(*state, "cuda:0", inputs, got);
    run_workload(*state, "cpu", inputs, expected);
    assert_true(driver->launches > 0);
    for (size_t i = 0; got[i]; i++) {
        assert_tensor(neap_arg_tensor(got[i]), 1e-5, neap_arg_tensor(expected[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKLOADS(agrees_with_the_cpu, "u8[37, 70, 3]")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
