/* Tests of the engine's Windows code. Debian has no cmocka for Windows, so this stands in. */
#ifndef TESTS_CROSS_WINDOWS_HARNESS_H
#define TESTS_CROSS_WINDOWS_HARNESS_H

#include <neap/neap.h>
#include <string.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct test {
    const char *name;
    void (*run)(void);
} test;

// clang-format off
#define TEST(function) {#function, function}
// clang-format on

/* Each list ends in zeros. */
extern const test file_tests[], jit_tests[], number_tests[], thread_tests[];

/* For the calls of the main thread. */
extern neap_context *context;
extern neap_error error;

/* Ends the test that is running. */
_Noreturn void fail_at(const char *what, const char *file, int line);

#define EXPECT(condition) ((condition) ? (void)0 : fail_at(#condition, __FILE__, __LINE__))
#define EXPECT_OK(call) EXPECT((call) == NEAP_OK)
#define EXPECT_ERROR(call, words) EXPECT((call) != NEAP_OK && strstr(error.message, words))

/* Both give NULL on failure. */
neap_pipeline *compile_yaml(neap_context *in, const char *yaml, neap_error *why);
neap_tensor *counting_floats(neap_context *in, int64_t count); /* 0, 1, 2 and so on */

/* What the program does when it is started with an argument. */
void die_while_writing(const char *path);

#endif
