/* cmocka, after the headers that it needs. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <neap/neap.h>

/* Both expect a neap_error named `error` in scope, which the call was given. */
#define assert_ok(call) check_status(call, NEAP_OK, "", &error, __FILE__, __LINE__)
#define assert_fails(call, code, words) check_status(call, code, words, &error, __FILE__, __LINE__)

void check_status(neap_status got, neap_status expected, const char *words, const neap_error *error,
                  const char *file, int line);

/* A small seeded generator, so that every run tests the same cases. */
uint64_t random_bits(uint64_t *seed);
int64_t random_between(uint64_t *seed, int64_t least, int64_t most);
double random_unit(uint64_t *seed);

#endif
