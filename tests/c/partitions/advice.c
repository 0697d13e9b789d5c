/* What advisories and a lack of memory say of a pipeline with a device. */
#include "support/advice.h"
#include "support/counted_memory.h"

#include "api/pipeline.h"
#include "lazy/fixture.h"
#include <string.h>

#define LARGE "inputs: {x: {type: f32, shape: [65536]}}\nnodes:\n"
#define HEAVY(x) "tanh(tanh(tanh(" x ")))"

static counted_memory memory;

static int open_small_device(void **state)
{
    (void)state;
    return open_with(
        (neap_context_options){.memory_limit = 8 << 20, .allocator = counted_memory_open(&memory)},
        (lazy_device){"lazy", "add|mul|fma|tanh", .memory_bytes = 4 << 20});
}

static void only_a_fallback_in_the_middle_is_asked_to_move(void **state)
{
    (void)state;
    neap_pipeline *p = on("lazy", LARGE "  a: " HEAVY("x") "\n  b: sin(a)\noutputs: [b]");
    assert_advised(p, "device_fallback", 4, "or run this graph on the CPU");
    neap_pipeline_release(p);
    p = on("lazy", LARGE "  a: " HEAVY("x") "\n  b: sin(a)\n  c: " HEAVY("b") "\noutputs: [c]");
    assert_advised(p, "device_fallback", 4, "move this node");
    neap_pipeline_release(p);
}

static void the_cpus_troubles_are_not_the_devices(void **state)
{
    (void)state;
    neap_pipeline *p = on("lazy", "inputs: {x: {type: f32}}\nnodes: {y: x * x}\noutputs: [y]");
    assert_advised(RUN_HOT(p, TENSOR("f32[64]", 1e-41)), "device_transfer", 1, "own context");
    neap_pipeline_release(p);
}

static void a_copy_that_a_check_needs_is_not_advised_against(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p =
        compiled_in(context, (neap_compile_options){.device = "lazy", .check_finite = true},
                    "inputs: {x: {type: f32}}\nnodes: {y: x * x}\noutputs: [y]");
    neap_arg x = moved_to(context, "lazy", TENSOR("f32[2]", 1));
    neap_arg y = moved_to(context, "lazy", TENSOR("f32[2]", 0));
    assert_ok(run_into(p, x, y, &error));
    assert_not_advised(p);
    neap_tensor_release(x.as.tensor);
    neap_tensor_release(y.as.tensor);
    neap_pipeline_release(p);
}

static void the_wait_is_put_down_to_the_heaviest_node(void **state)
{
    (void)state;
    neap_pipeline *p = on("lazy", LARGE "  a: tanh(x)\n  b: a + x\noutputs: [a, b]");
    (void)RUN_ON(p, TENSOR("f32[65536]", 1));
    const np_step *last = &p->plans->steps[p->plans->step_count - 1];
    assert_string_equal(last->kernel, "wait");
    assert_string_equal(last->origin->site.node, "a");
    neap_pipeline_release(p);
}

static void advising_builds_nothing(void **state)
{
    (void)state;
    neap_pipeline *p = on("lazy", LARGE "  a: tanh(x)\n  b: tanh(a)\noutputs: [a, b]");
    RUN_HOT(p, TENSOR("f32[65536]", 1));
    const neap_device *about = neap_device_at(context, 1);
    neap_device_usage before = {sizeof before}, after = before;
    neap_device_measure(about, &before);
    neap_advisories *list = NULL;
    assert_int_equal(neap_pipeline_advisories(p, &list, NULL), NEAP_OK);
    neap_device_measure(about, &after);
    assert_int_equal(after.builds, before.builds);
    neap_advisories_release(list);
    neap_pipeline_release(p);
}

static void check_shortage(const char *name, const char *text, neap_status code, const char *words)
{
    neap_error error;
    neap_pipeline *p = on(name, text);
    assert_fails(neap_pipeline_prepare(p, &(neap_spec){NEAP_F32, 1, {3000000}}, NULL, &error), code,
                 words);
    assert_string_equal(error.file, "t.yaml");
    assert_int_equal(RUN_ON(p, TENSOR("f32[2]", 1)).count, 1);
    neap_pipeline_release(p);
}

static void a_lack_of_memory_names_its_node(void **state)
{
    (void)state;
#define OPEN "inputs: {x: {type: f32, shape: [N]}}\noutputs: [y]\n"
    check_shortage("lazy", OPEN "nodes: {y: x * x}", NEAP_ERROR_MEMORY,
                   "node 'y': out of memory on lazy:0");
    check_shortage("cpu", OPEN "nodes: {a: 'cum_sum(x, 0)', y: 'a[-1]'}", NEAP_ERROR_LIMIT,
                   "node 'a': ");
    check_shortage("cpu", OPEN "nodes: {y: s + x}\nstate: {s: {type: f32, shape: [N], next: y}}",
                   NEAP_ERROR_LIMIT, "node 's': ");
}

static void count_advisory(void *user, const neap_advisory *advisory)
{
    *(int *)user += strcmp(advisory->code, "device_transfer") == 0;
}

/* The third run brings no news of its own. */
static void news_outlasts_a_lack_of_memory(void **state)
{
    (void)state;
    neap_error error;
    int count = 0;
    neap_pipeline *p =
        compiled_in(context,
                    (neap_compile_options){
                        .device = "lazy", .on_advisory = count_advisory, .advisory_user = &count},
                    "inputs: {x: {type: f32}}\nnodes: {y: x * x}\noutputs: [y]");
    neap_arg x = TENSOR("f32[2]", 1), there = moved_to(context, "lazy", x);
    assert_ok(run_into(p, there, there, &error));
    memory.fails_at = memory.calls + 1;
    assert_ok(run_into(p, x, x, &error));
    assert_int_equal(count, 0);
    assert_ok(run_into(p, x, x, &error));
    assert_int_equal(count, 1);
    neap_tensor_release(there.as.tensor);
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_fallback_in_the_middle_is_asked_to_move),
        cmocka_unit_test(the_cpus_troubles_are_not_the_devices),
        cmocka_unit_test(a_copy_that_a_check_needs_is_not_advised_against),
        cmocka_unit_test(the_wait_is_put_down_to_the_heaviest_node),
        cmocka_unit_test(advising_builds_nothing),
        cmocka_unit_test(a_lack_of_memory_names_its_node),
        cmocka_unit_test(news_outlasts_a_lack_of_memory)};
    return cmocka_run_group_tests(tests, open_small_device, close_device);
}
