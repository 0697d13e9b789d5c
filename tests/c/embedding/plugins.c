#include "support/contexts.h"
#include "support/counted_memory.h"

#include <stdlib.h>
#include <string.h>

/* x * by + plus */
static neap_status build_affine(const neap_call *call, neap_graph *graph,
                                const neap_value **results, neap_error *error)
{
    neap_values made = {0};
    neap_status status = neap_graph_add(graph, "mul", call->args, 2, call->site, &made, error);
    if (status == NEAP_OK) {
        neap_arg args[] = {neap_arg_value(made.items[0]), call->args[2]};
        status = neap_graph_add(graph, "add", args, 2, call->site, &made, error);
    }
    results[0] = status == NEAP_OK ? made.items[0] : NULL;
    return status;
}

static neap_status shape_parts(const neap_call *call, const neap_spec *operands, neap_spec *results,
                               neap_error *error)
{
    if (operands[0].rank != 1 || operands[0].type != NEAP_F32) {
        return neap_error_set(error, NEAP_ERROR_SHAPE, NULL, "it takes a vector");
    }
    results[0].shape[0] = call->args[1].as.integer;
    results[1] = (neap_spec){NEAP_I64};
    return NEAP_OK;
}

/* The first or last `count` elements, and the sum of the list `weights`. */
static neap_status run_parts(const neap_call *call, neap_tensor *const *operands,
                             neap_tensor *const *results, neap_error *error)
{
    const neap_tensor *x = operands[call->args[0].as.integer];
    int64_t skipped = neap_tensor_count(x) - call->args[1].as.integer;
    skipped = strcmp(call->args[2].as.text, "back") == 0 ? skipped : 0;
    int64_t sum = 0;
    for (size_t i = 0; i < call->args[3].as.list.count; i++) {
        sum += (int64_t)call->args[3].as.list.items[i].as.number;
    }
    neap_status status = neap_tensor_set_int(results[1], 0, sum, error);
    return status ? status
                  : neap_tensor_copy_in(results[0], (const float *)neap_tensor_data(x) + skipped,
                                        error);
}

static const neap_parameter affine_parameters[] = {
    {"x", NEAP_OPERAND}, {"by", NEAP_OPERAND}, {"plus", NEAP_ATTRIBUTE_FLOAT, "0.5"}};
static const neap_parameter parts_parameters[] = {
    {"x", NEAP_OPERAND},
    {"count", NEAP_ATTRIBUTE_INT},
    {"side", NEAP_ATTRIBUTE_CHOICE, "front", "front|back"},
    {"weights", NEAP_ATTRIBUTE_FLOATS, "[1, 2]"}};
static const neap_definition examples[] = {
    {sizeof *examples, "affine", NULL, NULL, affine_parameters, 3, build_affine},
    {sizeof *examples, "parts", NULL, "some|sum", parts_parameters, 4, NULL, shape_parts,
     run_parts}};

static const char both[] =
    "inputs: {x: {type: f32, shape: [N]}}\nparams: {n: {default: 2, type: i32}}\n"
    "nodes:\n  p: parts(Affine(x, 2), n, side=BACK)\n  y: affine(p.some, [1, 10], 0)\n"
    "outputs: {y: y, sum: p.sum}\n";

static int enter(void **state)
{
    *state = context_with((neap_context_options){.threads = 2});
    define_on(*state, examples[0]);
    define_on(*state, examples[1]);
    return 0;
}

static int leave(void **state)
{
    neap_context_release(*state);
    return 0;
}

static void both_kinds_work_from_yaml(void **state)
{
    neap_error error;
    neap_pipeline *p = pipeline_on(*state, both);
    op_results got = RUN_ON(p, COUNTING("f32[5]"));
    assert_tensor(got.items[0], 0, TENSOR("f32[2]", 6.5, 85));
    assert_tensor(got.items[1], 0, TENSOR("i64[]", 3));
    assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("n", INT(1))), &error));
    assert_tensor(RUN_ON(p, COUNTING("f32[5]")).items[0], 0, TENSOR("f32[2]", 8.5, 85));
    neap_pipeline_release(p);

    p = pipeline_on(*state,
                    "inputs: {x: {}}\nnodes: {y: 'exp(affine(affine(x, x), 3))'}\noutputs: [y]");
    RUN_ON(p, COUNTING("f32[50]"));
    assert_int_equal(stats_of(p).steps, 1);
    neap_pipeline_release(p);
}

static void they_compute_at_once(void **state)
{
    neap_error error;
    neap_immediate *immediate = NULL;
    const neap_operation *operation = NULL;
    neap_tensors results;
    neap_arg args[] = {TENSOR("f32[3]", 1, 2, 3), INT(2), NAMED("weights", INTS(4, 5))};
    assert_ok(neap_immediate_create(*state, &immediate, &error));
    assert_ok(neap_context_operation_find(*state, "affine", &operation, &error));
    assert_ok(neap_immediate_run(immediate, operation, args, 2, &results, &error));
    assert_tensor(neap_arg_tensor(results.items[0]), 0, TENSOR("f32[3]", 2.5, 4.5, 6.5));
    assert_ok(neap_context_operation_find(*state, "parts", &operation, &error));
    assert_ok(neap_immediate_run(immediate, operation, args, 3, &results, &error));
    assert_tensor(neap_arg_tensor(results.items[0]), 0, TENSOR("f32[2]", 1, 2));
    assert_tensor(neap_arg_tensor(results.items[1]), 0, TENSOR("i64[]", 9));
    neap_immediate_release(immediate);
}

static void assert_node_fails(neap_context *context, const char *node, neap_status code,
                              const char *words)
{
    neap_error error;
    long_text text = {0};
    append(&text, "inputs: {x: {type: f32, shape: [2, 3]}}\nnodes:\n  y: %s\noutputs: [x]\n", node);
    neap_graph *graph = NULL;
    assert_fails(neap_graph_parse_yaml(context, text.chars, text.length, "t.yaml", &graph, &error),
                 code, words);
    assert_int_equal(error.line, 3);
    free(text.chars);
}

static void mistakes_are_placed_at_the_node(void **state)
{
    assert_node_fails(*state, "afine(x, 1)", NEAP_ERROR_NAME, "did you mean 'affine'");
    assert_node_fails(*state, "affine(x)", NEAP_ERROR_ARGUMENT, "'by' is missing");
    assert_node_fails(*state, "affine(x, [1, 2])", NEAP_ERROR_SHAPE, "node 'y': mul");
    assert_node_fails(*state, "parts(x, 1)", NEAP_ERROR_SHAPE,
                      "node 'y': parts: it takes a vector");
    assert_node_fails(*state, "parts(x[0], -1)", NEAP_ERROR_SHAPE, "bad result 0");
    assert_node_fails(*state, "parts(x[0], 1, top)", NEAP_ERROR_ARGUMENT, "front, back");
}

static void bad_definitions_are_refused(void **state)
{
    const struct {
        neap_definition definition;
        const char *words;
    } cases[] = {
        {{.name = "ADD", .run = run_parts}, "built-in"},
        {{.name = "Parts", .run = run_parts}, "already defined"},
        {{.name = "a b", .run = run_parts}, "cannot name"},
        {{.run = run_parts}, "cannot name"},
        {{.name = "f"}, "either"},
        {{.name = "f", .run = run_parts, .build = build_affine}, "not both"},
        {{.name = "f", .run = run_parts, .results = "a|A"}, "two results"},
        {{.name = "f", .run = run_parts, .results = "*"}, "cannot name"},
        {{.name = "f", .run = run_parts, .parameter_count = 1}, "parameters"},
        {{.name = "f", .run = run_parts, PARAMETERS({"a"}, {"a"})}, "two parameters"},
        {{.name = "f", .run = run_parts, PARAMETERS({"a", NEAP_ATTRIBUTE_INT, "1.5"})}, "default"},
        {{.name = "f", .run = run_parts, PARAMETERS({"a", NEAP_OPERAND, "[1"})}, "default"},
        {{.name = "f", .run = run_parts, PARAMETERS({"a", NEAP_ATTRIBUTE_CHOICE})}, "choices"},
        {{.name = "f", .run = run_parts, PARAMETERS({"a", NEAP_ATTRIBUTE_GRAPH})}, "kind"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_error error;
        neap_definition definition = cases[i].definition;
        definition.size = sizeof definition;
        assert_int_not_equal(neap_operation_define(*state, &definition, NULL, &error), NEAP_OK);
        assert_fails(error.code, error.code, cases[i].words);
    }
    assert_null(neap_context_operation_at(*state, neap_operation_count() + 2));
}

static neap_status define_and_start(const neap_allocator *allocator, neap_tensor *x)
{
    neap_context_options options = {sizeof options, 1, .ignore_environment = true,
                                    .allocator = allocator};
    neap_context *parent = NULL;
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_pipeline *p = NULL;
    neap_job *job = NULL;
    neap_definition copying = examples[1];
    copying.keeps_tensors = true;
    neap_status status = neap_context_create(&options, &parent, NULL);
    status = status ? status : neap_context_derive(parent, NULL, &context, NULL);
    status = status ? status : neap_operation_define(parent, &examples[0], NULL, NULL);
    status = status ? status : neap_operation_define(context, &copying, NULL, NULL);
    status =
        status ? status : neap_graph_parse_yaml(context, both, strlen(both), NULL, &graph, NULL);
    status = status ? status : neap_pipeline_create(graph, NULL, &p, NULL);
    status = status ? status : neap_pipeline_start(p, &x, NULL, &job, NULL);
    status = status ? status : neap_job_wait(job, NULL);
    neap_job_release(job);
    neap_pipeline_release(p);
    neap_graph_release(graph);
    neap_context_release(context);
    neap_context_release(parent);
    return status;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[5]");
    for (long fails_at = 1, calls = 1; fails_at <= calls + 1; fails_at++) {
        counted_memory memory;
        const neap_allocator *allocator = counted_memory_open(&memory);
        memory.fails_at = fails_at;
        neap_status status = define_and_start(allocator, x.as.tensor);
        calls = memory.calls;
        assert_int_equal(status, calls < fails_at ? NEAP_OK : NEAP_ERROR_MEMORY);
        assert_int_equal(memory.live, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_work_from_yaml),
        cmocka_unit_test(they_compute_at_once),
        cmocka_unit_test(mistakes_are_placed_at_the_node),
        cmocka_unit_test(bad_definitions_are_refused),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, enter, leave);
}
