/* Many expressions in one pipeline on each GPU, where a tensor's spec stands for random elements:
 *
 *     ASSERT_AS_ON_CPU(0, "matmul(<f32[2, 3]>, <f32[3]>)", "top_k(<u8[9]>, 2) -> values indices");
 *
 * Floats lie from -1 to 1. Bytes take any value, and other integers lie from -1000 to 1000. */
#ifndef TESTS_SUPPORT_DEVICE_CASES_H
#define TESTS_SUPPORT_DEVICE_CASES_H

#include "support/devices.h"

#define ASSERT_AS_ON_CPU(tolerance, ...) \
    check_device_cases(tolerance, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void check_device_cases(double tolerance, const char *const *cases, const char *file, int line);

#endif
