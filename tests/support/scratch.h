/* Files for tests. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include "support/test.h"

/* A group's setup and teardown: the state is a context, and the working folder is a new one. The
 * teardown removes it, and fails if the context's memory has leaked. */
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Returns `path`. */
const char *scratch_save(const char *path, const void *bytes, size_t count);

/* Returns how many bytes the file has, which must be fewer than `capacity`. */
size_t scratch_load(const char *path, void *bytes, size_t capacity);

/* The path of a file of the test data, valid until the next call. Without the data, the test is
 * skipped. */
const char *test_data(const char *name);

/* Random bits in a new tensor. */
neap_tensor *scratch_noise(neap_context *context, neap_spec spec, uint64_t seed);

/* Compares a contiguous tensor's spec and bytes. */
void assert_tensor_is(const neap_tensor *tensor, neap_spec spec, const void *bytes);

#endif
