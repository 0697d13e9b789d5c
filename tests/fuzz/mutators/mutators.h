/* Changes to an input that know its format, and so get past the parser's first checks. */
#ifndef TESTS_FUZZ_MUTATORS_H
#define TESTS_FUZZ_MUTATORS_H

#include "fuzz/fuzz.h"

/* libFuzzer's own changes, byte by byte. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Bytes being changed. As text, they are followed by a zero. */
typedef struct draft {
    char bytes[1 << 14];
    size_t size;
    uint64_t *seed;
} draft;

/* Replaces `count` bytes at `at`. Does nothing if the result would not fit. */
void draft_splice(draft *d, size_t at, size_t count, const void *bytes, size_t size);
void draft_append(draft *d, const char *format, ...) NEAP_PRINTF(2, 3);

/* Lets libFuzzer change `count` bytes at `at`, and returns how many they became. */
size_t draft_scramble(draft *d, size_t at, size_t count);

/* Mostly small, and otherwise near where some type or limit ends. */
int64_t odd_integer(uint64_t *seed);

const neap_operation *any_operation(uint64_t *seed);
const neap_parameter *any_parameter(const neap_operation *operation, uint64_t *seed);

/* One of the words that '|' separates. */
void append_choice(draft *d, const char *choices);

/* Appends a call of the operation, or else a formula, that reads `subject` and perhaps `other`. */
void append_formula(draft *d, const char *subject, const char *other);

/* Appends a value for the parameter. */
void append_argument(draft *d, const neap_parameter *parameter, const char *name);

/* Replaces the draft with a small graph that is likely to run. */
void generate_graph(draft *d);

void mutate_yaml(draft *d);
void mutate_expression(draft *d);
void mutate_onnx(draft *d);
void mutate_npy(draft *d);
void mutate_safetensors(draft *d);
void mutate_png(draft *d);

#endif
