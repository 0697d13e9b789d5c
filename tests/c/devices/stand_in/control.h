/* For a test program that loads the stand-in. */
#ifndef TESTS_DEVICES_STAND_IN_CONTROL_H
#define TESTS_DEVICES_STAND_IN_CONTROL_H

#include "stand_in.h"
#include "support/contexts.h"
#include <dlfcn.h>

static stand_in_state *driver;

/* A test's setup. Kernels do nothing until it sets `emulates`. */
static inline int stand_in_reset(void **state)
{
    (void)state;
    driver = dlsym(dlopen(STAND_IN, RTLD_NOW), "stand_in");
    *driver = (stand_in_state)STAND_IN_DEFAULTS;
    driver->emulates = false;
    return 0;
}

/* A test's teardown. */
static inline int stand_in_check(void **state)
{
    (void)state;
    assert_int_equal(driver->objects, 0);
    return 0;
}

#define STAND_IN_TEST(function) \
    cmocka_unit_test_setup_teardown(function, stand_in_reset, stand_in_check)

/* Twice, with the name of a device as the state. */
#define FOR_BOTH_DRIVERS(function)                                                     \
    {#function " with CUDA", function, stand_in_reset, stand_in_check, "cuda:0"},      \
    {                                                                                  \
#function " with OpenCL", function, stand_in_reset, stand_in_check, "opencl:0" \
    }

#endif
