/* Which nodes go to which device, and what is copied for them. */
#include "compile/cut.h"
#include "lazy/lazy_device.h"
#include "support/advice.h"

#include "base/context.h"
#include <string.h>

#define LARGE "inputs: {x: {type: f32, shape: [65536]}}\nnodes:\n"
#define HEAVY(x) "tanh(tanh(tanh(" x ")))"

static lazy_device low, high;
static neap_context *context;

static int open_devices(void **state)
{
    (void)state;
    context = context_with((neap_context_options){.threads = 1});
    low = (lazy_device){"low", "add|mul|fma|tanh|matmul", 1};
    high = (lazy_device){"high", "tanh", 2};
    add_lazy_device(context, &low);
    add_lazy_device(context, &high);
    return 0;
}

static int close_devices(void **state)
{
    (void)state;
    neap_context_release(context);
    return !low.is_closed || !high.is_closed;
}

/* Runs it, and compares its outputs with the CPU's. */
static neap_pipeline *checked(neap_compile_options options, const char *text, neap_arg x)
{
    neap_pipeline *plain = pipeline_on(context, text);
    neap_pipeline *pipeline = compiled_in(context, options, text);
    const op_results expected = RUN_ON(plain, x);
    (void)RUN_ON(pipeline, x);
    low.uploads = low.downloads = low.waits = low.runs = 0;
    const op_results got = RUN_ON(pipeline, x);
    for (size_t i = 0; i < expected.count; i++) {
        assert_tensor(got.items[i], 1e-4, expected.items[i]);
    }
    neap_pipeline_release(plain);
    return pipeline;
}

static void check_partitions(const char *device, const char *text, const char *expected)
{
    neap_pipeline *p =
        checked((neap_compile_options){.device = device}, text, RANDOM("f32[65536]", -2, 2));
    assert_string_equal(partitions_of(p), expected);
    neap_pipeline_release(p);
}

static void a_device_that_can_run_all_takes_all(void **state)
{
    (void)state;
    neap_pipeline *p = checked((neap_compile_options){.device = "low"},
                               "inputs: {x: {type: f32}}\nnodes: {y: tanh(x + 1)}\noutputs: [y]",
                               TENSOR("f32[2]", 1, -3));
    assert_string_equal(partitions_of(p), "low:0 y");
    assert_int_equal(low.runs, 1);
    assert_int_equal(low.waits, 1);
    const neap_stats stats = stats_of(p);
    assert_string_equal(stats.device, "low:0");
    assert_int_equal(stats.device_steps, 1);
    assert_int_equal(stats.transfers, 2);
    assert_int_equal(stats.transferred_bytes, 16);
    assert_advised(p, "device_transfer", 1, "copies 16 bytes to and from low:0");
    neap_pipeline_release(p);
}

static void light_work_between_fallbacks_stays_on_the_cpu(void **state)
{
    (void)state;
    check_partitions("low", LARGE "  a: sin(x)\n  b: a + a\n  c: cos(b)\noutputs: [c]",
                     "cpu a b c");
    assert_int_equal(low.uploads, 0);
    check_partitions("low", LARGE "  a: sin(x)\n  b: " HEAVY("a") "\n  c: cos(b)\noutputs: [c]",
                     "cpu a | low:0 b | cpu c");
}

static void a_counter_goes_where_it_is_read(void **state)
{
    (void)state;
#define COUNTER "state: {n: {type: f32, shape: [], next: more}}\n" LARGE "  more: n + 1\n"
    const char *const texts[] = {COUNTER "  a: " HEAVY("x") "\n  b: sin(a) + n\noutputs: [b]",
                                 COUNTER "  a: " HEAVY("x + n") "\n  b: sin(a)\noutputs: [b]"};
    for (int i = 0; i < 2; i++) {
        neap_pipeline *p = compiled_in(context, (neap_compile_options){.device = "low"}, texts[i]);
        (void)RUN_ON(p, TENSOR("f32[65536]", 1));
        assert_string_equal(partitions_of(p),
                            i ? "low:0 more a | cpu b" : "cpu more | low:0 a | cpu b");
        assert_int_equal(stats_of(p).transfers, 2);
        neap_pipeline_release(p);
    }
}

static void the_cut_falls_where_least_is_copied(void **state)
{
    (void)state;
    check_partitions("low",
                     LARGE "  a: tanh(reshape(x, [256, 256]))\n  b: matmul(a, a[..., 0:8])\n"
                           "  c: reshape(b, [2048, 1]) * x[0:16]\n  d: sin(c)\noutputs: [d]",
                     "low:0 a b | cpu c d");
}

static void a_diamond_makes_no_cycle_and_copies_each_value_once(void **state)
{
    (void)state;
    check_partitions("low",
                     LARGE "  a: " HEAVY("x") "\n  b: sin(a)\n  c: cos(a)\n  d: " HEAVY(
                         "a + b") "\n  e: " HEAVY("b * c + x") "\noutputs: [d, e]",
                     "low:0 a | cpu b c | low:0 d e");
    assert_int_equal(low.waits, 2);
    assert_int_equal(low.uploads, 3);
    assert_int_equal(low.downloads, 3);
}

static void independent_branches_share_their_waits(void **state)
{
    (void)state;
    check_partitions("low",
                     LARGE "  a: " HEAVY("x") "\n  b: sin(a)\n  c: " HEAVY(
                         "x + x") "\n  d: cos(c)\noutputs: [b, d]",
                     "low:0 a c | cpu b d");
    assert_int_equal(low.waits, 1);
}

static neap_status copy_across(void *user, const neap_buffer *to, const neap_buffer *from,
                               size_t bytes, neap_error *error)
{
    (void)error;
    ++*(int *)user;
    memcpy((char *)to->handle + to->offset, (char *)from->handle + from->offset, bytes);
    return NEAP_OK;
}

static void priority_decides_and_a_registered_transfer_skips_the_cpu(void **state)
{
    (void)state;
    const char *text = LARGE "  a: " HEAVY("x") "\n  b: a * a\noutputs: [b]";
    check_partitions("low, high", text, "high:0 a | low:0 b");
    assert_int_equal(low.uploads, 1);
    check_partitions("fpga", LARGE "  a: tanh(x)\noutputs: [a]", "high:0 a");

    neap_error error;
    static int crossings;
    assert_ok(neap_transfer_define(context, "high", "low", copy_across, &crossings, &error));
    high.downloads = 0;
    check_partitions("low,high", text, "high:0 a | low:0 b");
    assert_int_equal(crossings, 2);
    assert_int_equal(low.uploads + high.downloads, 0);
    assert_fails(neap_transfer_define(context, "cpu", "cpu", copy_across, NULL, &error),
                 NEAP_ERROR_ARGUMENT, "not the CPU");
}

static void the_back_end_decides_what_fuses(void **state)
{
    (void)state;
    const char *text = LARGE "  a: " HEAVY(HEAVY("x")) "\n  b: a * x\n  c: a + b\noutputs: [c]";
    const struct {
        neap_fusion fusion;
        int runs;
    } cases[] = {{NEAP_FUSION_ON, 3}, {NEAP_FUSION_OFF, 8}};
    for (size_t i = 0; i < 2; i++) {
        neap_pipeline_release(checked((neap_compile_options){.device = "low", cases[i].fusion},
                                      text, RANDOM("f32[65536]", -1, 1)));
        assert_int_equal(low.runs, cases[i].runs);
    }
}

static void a_fallback_is_advised_or_refused(void **state)
{
    (void)state;
    const char *text = LARGE "  a: " HEAVY("x") "\n  b: sin(a)\noutputs: [b]";
    neap_pipeline *p = compiled_in(context, (neap_compile_options){.device = "low"}, text);
    assert_advised(p, "device_fallback", 4, "low:0 cannot run it: it has no sin for f32");
    neap_pipeline_release(p);

    p = compiled_in(context, (neap_compile_options){.device = "low", .fallback = NEAP_OFF},
                    LARGE "  a: sin(x)\n  b: a + 1\n  c: cum_sum(b, 0)\noutputs: [c]");
    neap_error error;
    assert_fails(neap_pipeline_prepare(p, &(neap_spec){NEAP_F32, 1, {65536}}, NULL, &error),
                 NEAP_ERROR_UNSUPPORTED, "t.yaml:3:6: node 'a': sin: fallback is off");
    assert_non_null(strstr(error.message, "\nt.yaml:5:6: node 'c': cum_sum: fallback is off"));
    assert_null(strstr(error.message, "'b'"));
    neap_pipeline_release(p);
}

static void definitions_and_names_are_checked(void **state)
{
    (void)state;
    neap_error error;
    neap_backend backend = {sizeof backend, "Mine"};
    assert_fails(neap_backend_define(context, &backend, &error), NEAP_ERROR_ARGUMENT,
                 "small letters");
    backend.name = "cuda";
    assert_fails(neap_backend_define(context, &backend, &error), NEAP_ERROR_ARGUMENT, "built-in");
    backend.name = "mine";
    assert_fails(neap_backend_define(context, &backend, &error), NEAP_ERROR_ARGUMENT, "the kind");
    backend.kind = NEAP_DEVICE_NPU;
    assert_fails(neap_backend_define(context, &backend, &error), NEAP_ERROR_ARGUMENT, "'allocate'");
    const neap_device *device = NULL;
    assert_fails(neap_device_find(context, "hihg:0", &device, &error), NEAP_ERROR_UNSUPPORTED,
                 "did you mean 'high:0'");
    assert_ok(neap_device_find(context, "LOW", &device, &error));
    assert_ptr_equal(device, neap_device_at(context, 1));
    assert_int_equal(device->kind, NEAP_DEVICE_FPGA);
}

enum { NODES = 9 };

static int64_t cost_of_side(int64_t costs[NODES][NODES], unsigned far)
{
    int64_t total = 0;
    for (int from = 0; from < NODES; from++) {
        for (int to = 0; !(far >> from & 1) && to < NODES; to++) {
            total += to == from || far >> to & 1 ? costs[from][to] : 0;
        }
    }
    return total;
}

static void the_cut_is_as_cheap_as_any(void **state)
{
    (void)state;
    np_trap trap = {0};
    np_region region = {context->heap, &trap};
    for (uint64_t seed = 1, round = 0; round < 300; round++) {
        int64_t costs[NODES][NODES]; /* the diagonal has the nodes' own */
        np_cut cut = np_cut_begin(&region, NODES);
        for (int i = 0; i < NODES * NODES; i++) {
            const int from = i / NODES, to = i % NODES;
            costs[from][to] =
                i && random_between(&seed, 0, 2) == 0 ? random_between(&seed, 1, 30) : 0;
            if (from == to) {
                cut.near_costs[from] = costs[from][to];
            } else {
                np_cut_link(&cut, from, to, costs[from][to]);
            }
        }
        np_cut_solve(&cut);
        unsigned far = 0;
        for (int node = 0; node < NODES; node++) {
            far |= (unsigned)np_cut_is_far(&cut, node) << node;
        }
        for (unsigned other = 0; other < 1U << NODES; other += 2) {
            assert_true(cost_of_side(costs, far) <= cost_of_side(costs, other));
        }
    }
    np_region_free(&region);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_that_can_run_all_takes_all),
        cmocka_unit_test(light_work_between_fallbacks_stays_on_the_cpu),
        cmocka_unit_test(a_counter_goes_where_it_is_read),
        cmocka_unit_test(the_cut_falls_where_least_is_copied),
        cmocka_unit_test(a_diamond_makes_no_cycle_and_copies_each_value_once),
        cmocka_unit_test(independent_branches_share_their_waits),
        cmocka_unit_test(priority_decides_and_a_registered_transfer_skips_the_cpu),
        cmocka_unit_test(the_back_end_decides_what_fuses),
        cmocka_unit_test(a_fallback_is_advised_or_refused),
        cmocka_unit_test(definitions_and_names_are_checked),
        cmocka_unit_test(the_cut_is_as_cheap_as_any)};
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
