#define _XOPEN_SOURCE 700
#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/neap-test-XXXXXX";
static size_t memory_at_start;

int scratch_enter(void **state)
{
    neap_context *context = NULL;
    if (!mkdtemp(folder) || chdir(folder) != 0 || neap_context_create(NULL, &context, NULL)) {
        return -1;
    }
    memory_at_start = neap_context_memory_used(context);
    *state = context;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    bool leaked = neap_context_memory_used(*state) != memory_at_start;
    neap_context_release(*state);
    if (nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || leaked) {
        exit(EXIT_FAILURE); /* cmocka leaves a failed teardown out of its count */
    }
    return 0;
}

const char *scratch_save(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
    return path;
}

size_t scratch_load(const char *path, void *bytes, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t count = fread(bytes, 1, capacity, file);
    assert_int_equal(fclose(file), 0);
    assert_true(count < capacity);
    return count;
}

const char *test_data(const char *name)
{
    static char path[4096];
    const char *data = getenv("NEAP_TEST_DATA");
    (void)snprintf(path, sizeof path, "%s/%s", data ? data : NEAP_SOURCE_DIR "/../shared", name);
    if (access(path, R_OK) != 0) {
        skip();
    }
    return path;
}

neap_tensor *scratch_noise(neap_context *context, neap_spec spec, uint64_t seed)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    assert_ok(neap_tensor_create(context, &spec, &tensor, &error));
    unsigned char *bytes = neap_tensor_edit(tensor);
    for (size_t i = 0; i < neap_tensor_bytes(tensor); i++) {
        bytes[i] = (unsigned char)random_between(&seed, 0, spec.type == NEAP_BOOL ? 1 : 255);
    }
    return tensor;
}

void assert_tensor_is(const neap_tensor *tensor, neap_spec spec, const void *bytes)
{
    char got[NEAP_SPEC_TEXT];
    char expected[NEAP_SPEC_TEXT];
    assert_string_equal(neap_spec_format(neap_tensor_spec(tensor), got, sizeof got),
                        neap_spec_format(&spec, expected, sizeof expected));
    assert_true(neap_tensor_is_contiguous(tensor));
    assert_memory_equal(neap_tensor_data(tensor), bytes, neap_tensor_bytes(tensor));
}
