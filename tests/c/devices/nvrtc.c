/* The real NVRTC compiles the kernels, and a stand-in for the driver loads them. */
#include "stand_in/workloads.h"

static void compiles(void **state)
{
    neap_tensor *inputs[MOST_PORTS], *outputs[MOST_PORTS];
    random_inputs(*state, inputs);
    run_workload(*state, "cuda:0", inputs, outputs);
    assert_true(driver->launches > 0);
}

static void compiles_to_ptx(void **state)
{
    driver->architecture = 990;
    compiles(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifndef __SANITIZE_ADDRESS__ /* These take long, and all of that in NVRTC. */
        WORKLOADS(compiles, "u8[1080, 1920, 3]"),
        WORKLOAD(compiles, "face detector", "models/face-detector.onnx", "f32[1, 3, 240, 320]"),
#endif
        WORKLOAD(compiles_to_ptx, "edges for a GPU newer than NVRTC",
                 NEAP_SOURCE_DIR "/bench/graphs/edges.yaml", "u8[48, 64, 3]")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
