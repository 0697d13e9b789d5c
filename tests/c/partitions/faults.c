/* A device that fails, or runs out of memory. */
#include "lazy/lazy_device.h"
#include "support/counted_memory.h"

#include <string.h>

static const char text[] =
    "inputs: {x: {type: f32, shape: [N]}}\nparams: {gain: 2}\n"
    "state: {total: {type: f32, shape: [2], next: more}}\n"
    "nodes: {more: 'total + x[0:2]', y: 'x * gain + [[1], [2]]'}\noutputs: [y]";

typedef struct scene {
    neap_context *context;
    neap_graph *graph;
    neap_pipeline *pipeline;
    neap_tensor *x;
    int runs;
} scene;

/* Goes on from wherever it failed before. */
static neap_status play(scene *s, neap_error *error)
{
    const neap_compile_options options = {sizeof options, .device = "lazy"};
    neap_tensor *given = TENSOR("f32[3]", 1, 2, 3).as.tensor;
    neap_status status =
        s->pipeline ? NEAP_OK : neap_pipeline_create(s->graph, &options, &s->pipeline, error);
    status = status || s->x ? status : neap_tensor_to(s->context, given, "lazy", &s->x, error);
    while (status == NEAP_OK && s->runs < 4) {
        neap_tensor *y = NULL;
        status = neap_pipeline_run(s->pipeline, s->runs % 2 ? &s->x : &given, &y, error);
        s->runs += status == NEAP_OK;
        status = status ? status : neap_tensor_fetch(y, error);
        if (status == NEAP_OK) {
            assert_tensor(neap_arg_tensor(y), 0, TENSOR("f32[2, 3]", 3, 5, 7, 4, 6, 8));
        }
        neap_tensor_release(y);
    }
    neap_tensor *total = NULL;
    neap_partitions *list = NULL;
    status = status ? status : neap_pipeline_state(s->pipeline, 0, &total, error);
    status = status ? status : neap_pipeline_partitions(s->pipeline, &list, error);
    if (status == NEAP_OK) {
        assert_tensor(neap_arg_tensor(total), 0, TENSOR("f32[2]", 4, 8));
    }
    neap_partitions_release(list);
    neap_tensor_release(total);
    return status;
}

/* Returns whether the failure was reached. */
static bool survives(int device_call, long allocation)
{
    counted_memory memory = {0};
    lazy_device device = {"lazy", "add|mul|fma", .fails_at = device_call};
    scene s = {context_with(
        (neap_context_options){.threads = 1, .allocator = counted_memory_open(&memory)})};
    add_lazy_device(s.context, &device);
    neap_error error;
    assert_ok(neap_graph_parse_yaml(s.context, text, sizeof text - 1, "t.yaml", &s.graph, &error));
    memory.fails_at = allocation ? memory.calls + allocation : 0;
    if (play(&s, &error) != NEAP_OK) {
        assert_non_null(strstr(error.message, device_call ? "lazy:0: " : "out of memory"));
        assert_null(device.first);
        assert_ok(play(&s, &error));
    }
    const bool was_reached =
        device_call ? device.calls >= device_call : memory.calls >= memory.fails_at;
    neap_tensor_release(s.x);
    neap_pipeline_release(s.pipeline);
    neap_graph_release(s.graph);
    neap_context_release(s.context);
    assert_true(device.is_closed);
    assert_int_equal(memory.live, 0);
    return was_reached;
}

static void each_call_of_the_device_may_fail(void **state)
{
    (void)state;
    int call = 1;
    while (survives(call, 0)) {
        call++;
    }
    assert_true(call > 30);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    long allocation = 1;
    while (survives(0, allocation)) {
        allocation++;
    }
    assert_true(allocation > 10);
}

static void a_full_device_says_so_and_goes_on(void **state)
{
    (void)state;
    lazy_device device = {"lazy", "add|mul|fma", .memory_bytes = 100000};
    neap_context *context = context_with((neap_context_options){.threads = 1});
    add_lazy_device(context, &device);
    neap_pipeline *p = compiled_in(context, (neap_compile_options){.device = "lazy"}, text);
    neap_error error;
    neap_tensor *large = TENSOR("f32[30000]", 1).as.tensor, *result = NULL;
    assert_fails(neap_tensor_to(context, large, "lazy", &result, &error), NEAP_ERROR_MEMORY,
                 "out of memory on lazy:0: 120000 more bytes are needed, and 0 of its 100000");
    assert_fails(neap_pipeline_run(p, &large, &result, &error), NEAP_ERROR_MEMORY,
                 "out of memory on lazy:0");
    assert_true(element_at(RUN_ON(p, TENSOR("f32[2]", 1)).items[0], 3) == 4);

    /* What the pool keeps makes way for another size. */
    for (int64_t count = 15000; count < 24000; count += 2000) {
        assert_ok(neap_tensor_create_on(context, "lazy", &(neap_spec){NEAP_F32, 1, {count}},
                                        &result, &error));
        neap_tensor_release(result);
    }
    neap_pipeline_release(p);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_of_the_device_may_fail),
                                       cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(a_full_device_says_so_and_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
