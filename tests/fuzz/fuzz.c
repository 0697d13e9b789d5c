#include "fuzz/fuzz.h"

#include "support/test.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

neap_error fuzz_error;

static const fuzz_target targets[] = {
    {"yaml", fuzz_yaml},   {"expression", fuzz_expression},   {"onnx", fuzz_onnx},
    {"npy", fuzz_npy},     {"safetensors", fuzz_safetensors}, {"exif", fuzz_exif},
    {"media", fuzz_media}, {"snapshot", fuzz_snapshot},       {"tuning", fuzz_tuning},
    {"run", fuzz_run},
};

const fuzz_target *fuzz_target_at(size_t index)
{
    return index < COUNT(targets) ? &targets[index] : NULL;
}

const fuzz_target *fuzz_target_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT(targets); i++) {
        if (strcmp(targets[i].name, name) == 0) {
            return &targets[i];
        }
    }
    return NULL;
}

static size_t memory_used(void)
{
    size_t bytes = 0;
    for (int machine = 0; machine < FUZZ_MACHINES; machine++) {
        neap_cache_clear(fuzz_context(machine));
        bytes += neap_context_memory_used(fuzz_context(machine));
    }
    return bytes;
}

void fuzz_one(const fuzz_target *target, fuzz_input input)
{
    size_t before = memory_used();
    target->check(input);
    if (memory_used() != before) {
        fuzz_fail("the contexts held %zu bytes, and now hold %zu", before, memory_used());
    }
}

void fuzz_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("Finding: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    abort();
}

bool fuzz_accepted(neap_status status)
{
    if (status != NEAP_OK) {
        REQUIRE(fuzz_error.code == status && fuzz_error.message[0]);
        fuzz_error.code = NEAP_OK;
    }
    return status == NEAP_OK;
}

bool fuzz_within_limits(neap_status status)
{
    if (status != NEAP_OK && status != NEAP_ERROR_LIMIT) {
        fuzz_fail("a call that had to succeed said: %s", fuzz_error.message);
    }
    return fuzz_accepted(status);
}

static bool is_same_element(const neap_tensor *a, const neap_tensor *b, int64_t at)
{
    if (!neap_type_is_float(neap_tensor_spec(a)->type)) {
        return neap_tensor_get_int(a, at) == neap_tensor_get_int(b, at);
    }
    double x = neap_tensor_get_float(a, at);
    double y = neap_tensor_get_float(b, at);
    return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

bool fuzz_is_same_spec(const neap_tensor *a, const neap_tensor *b)
{
    const neap_spec *x = neap_tensor_spec(a);
    const neap_spec *y = neap_tensor_spec(b);
    return x->type == y->type && x->rank == y->rank &&
           memcmp(x->shape, y->shape, (size_t)x->rank * sizeof *x->shape) == 0;
}

void fuzz_compare(const neap_tensor *a, const neap_tensor *b, const char *what)
{
    char specs[2][NEAP_SPEC_TEXT];
    neap_spec_format(neap_tensor_spec(a), specs[0], sizeof specs[0]);
    neap_spec_format(neap_tensor_spec(b), specs[1], sizeof specs[1]);
    if (!fuzz_is_same_spec(a, b)) {
        fuzz_fail("%s: %s became %s", what, specs[0], specs[1]);
    }
    if (neap_tensor_bytes(a) == 0 ||
        (neap_tensor_is_contiguous(a) && neap_tensor_is_contiguous(b) &&
         memcmp(neap_tensor_data(a), neap_tensor_data(b), neap_tensor_bytes(a)) == 0)) {
        return;
    }
    for (int64_t at = 0; at < neap_tensor_count(a); at++) {
        if (!is_same_element(a, b, at)) {
            fuzz_fail("%s: element %lld of %s was %.17g, and became %.17g", what, (long long)at,
                      specs[0], neap_tensor_get_float(a, at), neap_tensor_get_float(b, at));
        }
    }
}

uint64_t fuzz_hash(uint64_t seed, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        seed = (seed ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    }
    return random_bits(&seed);
}

size_t fuzz_pick(uint64_t *seed, size_t count)
{
    return (size_t)(random_bits(seed) % count);
}
