#include "support/counted_memory.h"
#include "support/pipelines.h"

#include <stdlib.h>
#include <string.h>

static const char mixed[] =
    "inputs: {image: {type: u8, shape: [H, W, 3]}}\nparams: {amount: 1.5, sigma: 2}\n"
    "nodes:\n  x: cast(image, f32)\n  sharp: x + (x - gaussian_blur(x, sigma)) * amount\n"
    "  mixed: matmul(softmax(transpose(sharp, [2, 0, 1])), exp(constant_of_shape([W, 5])))\n"
    "  y: mixed - mean(mixed)\noutputs: [y]\n";

static void a_prepared_run_allocates_nothing(void **state)
{
    (void)state;
    neap_error error;
    for (int threads = 1; threads <= 3; threads += 2) {
        counted_memory c;
        const neap_allocator *allocator = counted_memory_open(&c);
        neap_pipeline *p =
            pipeline_in((neap_context_options){.threads = threads, .allocator = allocator}, mixed);
        neap_arg image = RANDOM("u8[200, 300, 3]", 0, 255);
        neap_arg y = TENSOR("f32[3, 200, 5]", 0);
        assert_ok(neap_pipeline_prepare(p, neap_tensor_spec(image.as.tensor), NULL, &error));
        long before = c.calls;
        for (int i = 0; i < 3; i++) {
            assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("amount", INT(i))), &error));
            assert_ok(run_into(p, image, y, &error));
            assert_int_equal(stats_of(p).allocations, 0);
        }
        assert_int_equal(c.calls, before);
        neap_pipeline_release(p);
        assert_int_equal(c.live, 0);
    }
}

static neap_status compile_and_run(neap_graph *graph, neap_arg image, neap_error *error)
{
    neap_pipeline *p = NULL;
    neap_tensor *y = NULL;
    neap_advisories *advisories = NULL;
    neap_status status = neap_pipeline_create(graph, NULL, &p, error);
    status = status ? status : neap_pipeline_run(p, &image.as.tensor, &y, error);
    status = status ? status : neap_pipeline_advisories(p, &advisories, error);
    neap_advisories_release(advisories);
    neap_tensor_release(y);
    neap_pipeline_release(p);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    neap_error error;
    counted_memory c;
    const neap_allocator *allocator = counted_memory_open(&c);
    for (neap_switch arena = NEAP_ON; arena <= NEAP_OFF; arena++) {
        neap_context_options options = {sizeof options, 1, .arena = arena, .allocator = allocator};
        neap_context *context = NULL;
        neap_graph *graph = NULL;
        assert_ok(neap_context_create(&options, &context, &error));
        assert_ok(neap_graph_parse_yaml(context, mixed, strlen(mixed), NULL, &graph, &error));
        neap_arg image = RANDOM("u8[9, 11, 3]", 0, 255);
        long live = c.live;
        long failures = 0;
        for (neap_status status = NEAP_ERROR_MEMORY; status != NEAP_OK; failures++) {
            assert_int_equal(status, NEAP_ERROR_MEMORY);
            c.fails_at = c.calls + failures + 1;
            status = compile_and_run(graph, image, &error);
            assert_int_equal(c.live, live);
        }
        assert_true(failures > 5);
        c.fails_at = 0;
        neap_graph_release(graph);
        neap_context_release(context);
    }
    assert_int_equal(c.live, 0);
}

static void the_memory_limit_refuses_a_plan_and_keeps_the_others(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = pipeline_in((neap_context_options){.memory_limit = 2 << 20}, mixed);
    neap_arg small = RANDOM("u8[9, 11, 3]", 0, 255);
    neap_arg before = RUN_ON(p, small).items[0];
    assert_fails(neap_pipeline_prepare(p, &(neap_spec){NEAP_U8, 3, {2000, 2000, 3}}, NULL, &error),
                 NEAP_ERROR_LIMIT, "limit");
    assert_tensor(RUN_ON(p, small).items[0], 0, before);
    neap_pipeline_release(p);
}

static uint64_t arena_for(const char *text, neap_spec input)
{
    neap_error error;
    neap_pipeline *p = PIPELINE(text);
    assert_ok(neap_pipeline_prepare(p, &input, NULL, &error));
    uint64_t bytes = stats_of(p).arena_bytes;
    neap_pipeline_release(p);
    return bytes;
}

static void a_band_needs_memory_for_its_width_only(void **state)
{
    (void)state;
    const char *text = "inputs: {image: {type: u8}}\nnodes:\n  x: cast(image, f32)\n"
                       "  y: cast(x + (x - gaussian_blur(x, 2)) * 1.5, u8)\noutputs: [y]\n";
    uint64_t bytes = arena_for(text, (neap_spec){NEAP_U8, 3, {1080, 1920, 3}});
    assert_in_range(bytes, 1, 2000000);
    assert_int_equal(arena_for(text, (neap_spec){NEAP_U8, 3, {100000, 1920, 3}}), bytes);
}

static void buffers_share_the_arena_by_lifetime(void **state)
{
    (void)state;
    long_text text = {0};
    append(&text, "inputs: {n0: {type: f32}}\noutputs: [n40]\nnodes:\n");
    for (int i = 0; i < 40; i++) {
        append(&text, "  n%d: cum_sum(n%d + 1, 0)\n", i + 1, i);
    }
    enum { BYTES = 4 << 20 };
    assert_in_range(arena_for(text.chars, (neap_spec){NEAP_F32, 2, {1024, 1024}}), BYTES,
                    2 * BYTES + BYTES / 8);
    free(text.chars);
}

static void separate_allocations_give_the_same_bits(void **state)
{
    (void)state;
    neap_arg image = RANDOM("u8[40, 70, 3]", 0, 255);
    neap_pipeline *shared = PIPELINE(mixed);
    neap_pipeline *separate = pipeline_in((neap_context_options){.arena = NEAP_OFF}, mixed);
    assert_tensor(RUN_ON(separate, image).items[0], 0, RUN_ON(shared, image).items[0]);
    assert_int_equal(stats_of(separate).arena_bytes, 0);
    neap_pipeline_release(shared);
    neap_pipeline_release(separate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_run_allocates_nothing),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_memory_limit_refuses_a_plan_and_keeps_the_others),
        cmocka_unit_test(a_band_needs_memory_for_its_width_only),
        cmocka_unit_test(buffers_share_the_arena_by_lifetime),
        cmocka_unit_test(separate_allocations_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
