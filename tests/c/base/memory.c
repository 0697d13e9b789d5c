/* The heap, regions and tables. */
#include "base/context.h"
#include "base/poison.h"
#include "base/table.h"
#include "base/tensor.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

typedef struct ledger {
    size_t live_bytes;
    int allowed; /* allocations until the first refusal */
} ledger;

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    ledger *books = user;
    if (books->allowed-- <= 0) {
        return NULL;
    }
    books->live_bytes += bytes;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t bytes, size_t alignment)
{
    assert_int_equal((uintptr_t)memory % alignment, 0);
    ((ledger *)user)->live_bytes -= bytes;
    free(memory);
}

static neap_status create_on(ledger *books, neap_context **context, neap_error *error)
{
    neap_allocator host = {sizeof host, books, allocate, release};
    neap_context_options options = {sizeof options, .allocator = &host};
    return neap_context_create(&options, context, error);
}

static void blocks_are_aligned_and_counted(void **state)
{
    (void)state;
    neap_error error;
    np_heap *heap;
    assert_ok(np_heap_create(NULL, 1 << 20, &heap, &error));
    void *blocks[70];
    for (size_t bytes = 0; bytes < 70; bytes++) {
        assert_ok(np_heap_allocate(heap, bytes, &blocks[bytes], &error));
        assert_non_null(blocks[bytes]);
        assert_int_equal((uintptr_t)blocks[bytes] % 64, 0);
        memset(blocks[bytes], 0xff, bytes);
    }
    assert_int_equal(np_heap_allocations(heap), 70);
    assert_in_range(np_heap_used(heap), 69 * 70 / 2, 70 * 200);
    for (size_t i = 0; i < 70; i++) {
        neap_free(blocks[i]);
    }
    assert_int_equal(np_heap_used(heap), 0);
    np_heap_release(heap);
}

static void the_limit_refuses_and_recovers(void **state)
{
    (void)state;
    neap_error error;
    np_heap *heap;
    void *first;
    void *second;
    assert_ok(np_heap_create(NULL, 1000, &heap, &error));
    assert_ok(np_heap_allocate(heap, 600, &first, &error));
    assert_fails(np_heap_allocate(heap, 600, &second, &error), NEAP_ERROR_LIMIT, "limit of 1000");
    assert_fails(np_heap_allocate(heap, SIZE_MAX - 8, &second, &error), NEAP_ERROR_LIMIT, "limit");
    assert_null(second);
    neap_free(first);
    assert_ok(np_heap_allocate(heap, 600, &second, &error));
    neap_free(second);
    np_heap_release(heap);
}

static void each_refusal_of_the_host_leaks_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = NULL;
    ledger books = {0};
    int refusals = 0;
    while (create_on(&books, &context, &error) != NEAP_OK) {
        assert_int_equal(error.code, NEAP_ERROR_MEMORY);
        assert_int_equal(books.live_bytes, 0);
        books.allowed = ++refusals;
    }
    assert_true(refusals >= 2);
    neap_context_release(context);
    assert_int_equal(books.live_bytes, 0);
}

static void a_tensor_outlives_its_context(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context;
    neap_tensor *tensor;
    ledger books = {.allowed = 100};
    assert_ok(create_on(&books, &context, &error));
    assert_ok(neap_tensor_create(context, &(neap_spec){NEAP_U8, 1, {5000}}, &tensor, &error));
    neap_context_release(context);
    assert_true(books.live_bytes > 5000);
    neap_tensor_release(tensor);
    assert_int_equal(books.live_bytes, 0);
}

static neap_status in_region(void (*body)(void *region), neap_error *error)
{
    np_heap *heap;
    assert_int_equal(np_heap_create(NULL, 32 << 20, &heap, NULL), NEAP_OK);
    np_trap trap = {.error = error};
    np_region region = {.heap = heap, .trap = &trap};
    neap_status status = np_protect(&trap, body, &region);
    np_region_free(&region);
    assert_int_equal(np_heap_used(heap), 0);
    np_heap_release(heap);
    return status;
}

static void fill_twice(void *region)
{
    enum { COUNT = 300 };
    uint64_t seed = 1;
    for (int round = 0; round < 2; round++) {
        uint8_t *parts[COUNT];
        size_t sizes[COUNT];
        for (int i = 0; i < COUNT; i++) {
            sizes[i] = (size_t)random_between(&seed, 0, i % 20 ? 100 : 30000);
            parts[i] = i % 3 ? NP_NEW(region, uint8_t, sizes[i]) : np_region_bulk(region, sizes[i]);
            assert_int_equal((uintptr_t)parts[i] % (i % 3 ? 16 : 64), 0);
            assert_true(i % 3 == 0 || sizes[i] == 0 || parts[i][0] + parts[i][sizes[i] - 1] == 0);
            memset(parts[i], i | 1, sizes[i]);
        }
        for (int i = 0; i < COUNT; i++) {
            for (size_t at = 0; at < sizes[i]; at++) {
                assert_true(parts[i][at] == (uint8_t)(i | 1));
            }
        }
        np_region_reset(region);
    }
    np_heap *heap = ((np_region *)region)->heap;
    uint64_t before = np_heap_allocations(heap);
    assert_string_equal(np_region_print(region, "%s %d", "a", 7), "a 7");
    assert_string_equal(np_region_substring(region, "abcdef", 3), "abc");
    assert_int_equal(np_heap_allocations(heap), before);
}

static void overflow(void *region)
{
    np_region_allocate(region, SIZE_MAX / 4 + 2, 4);
}

static void regions_keep_parts_apart(void **state)
{
    (void)state;
    neap_error error;
    assert_ok(in_region(fill_twice, &error));
    assert_fails(in_region(overflow, &error), NEAP_ERROR_LIMIT, "memory limit");
}

static int pending_cleanups;

static void clean_up(void *number)
{
    assert_int_equal(*(int *)number, pending_cleanups--);
}

static void defer_until_full(void *argument)
{
    static int numbers[200];
    np_region *region = argument;
    np_region_bulk(region, (32 << 20) - 8000);
    for (;;) {
        numbers[pending_cleanups] = pending_cleanups + 1;
        np_region_defer(region, clean_up, &numbers[pending_cleanups++]);
    }
}

static void defer_three(void *region)
{
    static int numbers[] = {1, 2, 3};
    for (; pending_cleanups < 3; pending_cleanups++) {
        np_region_defer(region, clean_up, &numbers[pending_cleanups]);
    }
}

static void cleanups_run_latest_first_and_on_failure(void **state)
{
    (void)state;
    neap_error error;
    assert_ok(in_region(defer_three, &error));
    assert_int_equal(pending_cleanups, 0);
    assert_fails(in_region(defer_until_full, &error), NEAP_ERROR_LIMIT, "memory limit");
    assert_int_equal(pending_cleanups, 0);
}

static void fill_table(void *region)
{
    NP_LIST(char *) names = {0};
    np_table table = {0};
    assert_null(np_table_get_text(&table, "none"));
    for (int i = 0; i < 5000; i++) {
        char *name = np_region_print(region, "node %d", i);
        NP_PUSH(region, &names, name);
        void **place = np_table_place_text(&table, region, name);
        assert_null(*place);
        *place = name;
    }
    *np_table_place(&table, region, NULL, 0) = &table;
    for (size_t i = 0; i < names.count; i++) {
        assert_ptr_equal(np_table_get_text(&table, names.items[i]), names.items[i]);
        assert_ptr_equal(*np_table_place_text(&table, region, names.items[i]), names.items[i]);
    }
    assert_int_equal(table.count, 5001);
    assert_ptr_equal(np_table_get_text(&table, ""), &table);
    assert_null(np_table_get(&table, "node 1", 7));
}

static void tables_and_lists_grow(void **state)
{
    (void)state;
    neap_error error;
    assert_ok(in_region(fill_table, &error));
}

#ifdef NP_POISONS
static void assert_ends_at(const char *memory, size_t bytes)
{
    assert_true(bytes == 0 || !__asan_address_is_poisoned(memory + bytes - 1));
    assert_true(__asan_address_is_poisoned(memory + bytes));
}

static void probe_ends(void *region)
{
    for (int64_t bytes = 0; bytes < 3000; bytes += bytes < 130 ? 1 : 256) {
        char *first = NP_NEW(region, char, bytes);
        char *second = np_region_bulk(region, (size_t)bytes);
        neap_tensor *tensor = np_tensor_in(region, &(neap_spec){NEAP_U8, 1, {bytes}});
        assert_ends_at(first, (size_t)bytes);
        assert_ends_at(second, (size_t)bytes);
        assert_ends_at(tensor->data, (size_t)bytes);
    }
}

static void the_sanitizer_sees_one_byte_too_far(void **state)
{
    (void)state;
    neap_error error;
    assert_ok(in_region(probe_ends, &error));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_aligned_and_counted),
        cmocka_unit_test(the_limit_refuses_and_recovers),
        cmocka_unit_test(each_refusal_of_the_host_leaks_nothing),
        cmocka_unit_test(a_tensor_outlives_its_context),
        cmocka_unit_test(regions_keep_parts_apart),
        cmocka_unit_test(cleanups_run_latest_first_and_on_failure),
        cmocka_unit_test(tables_and_lists_grow),
#ifdef NP_POISONS
        cmocka_unit_test(the_sanitizer_sees_one_byte_too_far),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
