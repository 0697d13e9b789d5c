/* What the drivers declare for themselves, against the real headers where those are installed. */
#include "backends/cuda/declarations.h"
#include "backends/opencl/declarations.h"
#include "support/test.h"

#define SPELLING(name) #name
#define EXPANDED(name) SPELLING(name)

#define CHECK_TYPE(name, type) assert_int_equal(sizeof(name), sizeof(type));
#define CHECK_CONSTANT(name, value) assert_int_equal(name, value);

/* A header may define the name as that of a later version. */
#define CHECK_FUNCTION(result, name, ...)                                         \
    assert_true(_Generic(&name, result(*)(__VA_ARGS__) : true, default : false)); \
    assert_string_equal(#name, EXPANDED(name));

#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#endif

static void opencl_is_declared_as_khronos_does(void **state)
{
    (void)state;
#ifdef CL_VERSION_1_2
    NP_OPENCL_TYPES(CHECK_TYPE)
    NP_OPENCL_CONSTANTS(CHECK_CONSTANT)
    NP_OPENCL_FUNCTIONS(CHECK_FUNCTION)
#else
    skip();
#endif
}

static void cuda_is_declared_as_nvidia_does(void **state)
{
    (void)state;
#ifdef CUDA_VERSION
    NP_CUDA_TYPES(CHECK_TYPE)
    NP_CUDA_CONSTANTS(CHECK_CONSTANT)
    NP_CUDA_FUNCTIONS(CHECK_FUNCTION)
    NP_NVRTC_FUNCTIONS(CHECK_FUNCTION)
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(opencl_is_declared_as_khronos_does),
                                       cmocka_unit_test(cuda_is_declared_as_nvidia_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
