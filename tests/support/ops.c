#include "support/ops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 32, MOST_ARGS = 1024, MOST_CONTEXTS = 8, MOST_CONSTANTS = 4096 };

static neap_context *contexts[MOST_CONTEXTS];
static size_t context_count;
static const neap_tensor *constants[MOST_CONSTANTS];
static size_t constant_count;

neap_arg as_constant(neap_arg tensor)
{
    assert_true(constant_count < MOST_CONSTANTS);
    neap_error error;
    neap_tensor *copy = NULL;
    assert_ok(neap_tensor_create(op_context(), neap_tensor_spec(tensor.as.tensor), &copy, &error));
    neap_tensor_copy_out(tensor.as.tensor, neap_tensor_edit(copy));
    constants[constant_count++] = copy;
    return adopt_tensor(copy);
}

static bool is_constant(const neap_tensor *tensor)
{
    for (size_t i = 0; i < constant_count; i++) {
        if (constants[i] == tensor) {
            return true;
        }
    }
    return false;
}

static void release_contexts(void)
{
    for (size_t i = 0; i < context_count; i++) {
        neap_context_release(contexts[i]);
    }
}

static const neap_context_info *add_context(const char *isa, neap_switch jit, int threads)
{
    neap_error error;
    neap_context_options options = {
        .size = sizeof options, .threads = threads, .isa = isa, .jit = jit};
    assert_true(context_count < MOST_CONTEXTS);
    assert_ok(neap_context_create(&options, &contexts[context_count], &error));
    return neap_context_describe(contexts[context_count++]);
}

static void create_contexts(void)
{
    if (context_count > 0) {
        return;
    }
    for (const char *const *isa = neap_context_describe(op_context())->isas; *isa; isa++) {
        if (add_context(*isa, NEAP_ON, 1)->jit) {
            add_context(*isa, NEAP_OFF, 1);
        }
    }
    add_context(NULL, NEAP_DEFAULT, 3);
    assert_int_equal(atexit(release_contexts), 0);
}

/* One graph of one node, and one run of it. */
typedef struct trial {
    bool open_sizes;
    neap_graph *graph;
    neap_tensor *inputs[MOST_INPUTS];
    size_t input_count;
    neap_arg args[MOST_ARGS];
    size_t arg_count;
} trial;

static neap_arg declare_input(trial *t, neap_arg arg)
{
    const neap_spec *spec = neap_tensor_spec(arg.as.tensor);
    neap_pattern pattern = {.types = NEAP_TYPE_BIT(spec->type), .rank = spec->rank};
    for (int axis = 0; axis < spec->rank; axis++) {
        pattern.shape[axis].size = t->open_sizes ? NEAP_ANY_SIZE : spec->shape[axis];
    }
    char name[32];
    snprintf(name, sizeof name, "input%zu", t->input_count);
    neap_error error;
    const neap_value *value = NULL;
    assert_true(t->input_count < MOST_INPUTS);
    assert_ok(neap_graph_input(t->graph, name, &pattern, NULL, &value, &error));
    t->inputs[t->input_count++] = arg.as.tensor;
    return neap_arg_named(arg.name, neap_arg_value(value));
}

static bool holds_tensor(neap_arg arg)
{
    for (size_t i = 0; arg.kind == NEAP_ARG_LIST && i < arg.as.list.count; i++) {
        if (holds_tensor(arg.as.list.items[i])) {
            return true;
        }
    }
    return arg.kind == NEAP_ARG_TENSOR;
}

static const neap_arg *with_inputs(trial *t, const neap_arg *args, size_t count)
{
    assert_true(count <= MOST_ARGS - t->arg_count);
    neap_arg *copy = t->args + t->arg_count;
    t->arg_count += count;
    for (size_t i = 0; i < count; i++) {
        copy[i] = args[i];
        if (args[i].kind == NEAP_ARG_TENSOR && !is_constant(args[i].as.tensor)) {
            copy[i] = declare_input(t, args[i]);
        } else if (args[i].kind == NEAP_ARG_LIST && holds_tensor(args[i])) {
            copy[i].as.list.items = with_inputs(t, args[i].as.list.items, args[i].as.list.count);
        }
    }
    return copy;
}

static neap_status run_graph(trial *t, neap_values values, op_results *results, neap_error *error)
{
    assert_true(values.count <= MOST_OP_RESULTS);
    for (size_t i = 0; i < values.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "output%zu", i);
        assert_int_equal(neap_graph_output(t->graph, name, values.items[i], NULL, error), NEAP_OK);
    }
    neap_pipeline *pipeline = NULL;
    neap_status status = neap_pipeline_create(t->graph, NULL, &pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_tensor *outputs[MOST_OP_RESULTS] = {0};
    status = neap_pipeline_run(pipeline, t->inputs, outputs, error);
    neap_pipeline_release(pipeline);
    for (size_t i = 0; status == NEAP_OK && i < values.count; i++) {
        results->items[results->count++] = adopt_tensor(outputs[i]);
    }
    return status;
}

/* Variants are the contexts, and then the last of them again with open sizes. */
static neap_status try_variant(op_call call, size_t variant, op_results *results, neap_error *error)
{
    trial t = {.open_sizes = variant == context_count};
    assert_int_equal(neap_graph_create(contexts[variant - t.open_sizes], &t.graph, error), NEAP_OK);
    const neap_arg *args = with_inputs(&t, call.args, call.count);
    neap_values values;
    neap_status status = neap_graph_add(t.graph, call.name, args, call.count, NULL, &values, error);
    if (status == NEAP_OK) {
        status = run_graph(&t, values, results, error);
    }
    neap_graph_release(t.graph);
    return status;
}

op_results run_op(op_call call)
{
    create_contexts();
    op_results first = {0};
    for (size_t variant = 0; variant <= context_count; variant++) {
        neap_error error;
        op_results results = {0};
        neap_status status = try_variant(call, variant, &results, &error);
        check_status(status, NEAP_OK, "", &error, call.file, call.line);
        first = variant == 0 ? results : first;
        assert_int_equal(results.count, first.count);
        for (size_t i = 0; variant > 0 && i < results.count; i++) {
            check_tensor(results.items[i], 0, first.items[i], call.file, call.line);
        }
    }
    return first;
}

void check_op(op_call call, double tolerance, const neap_arg *expected, size_t count)
{
    op_results results = run_op(call);
    assert_true(count <= results.count);
    for (size_t i = 0; i < count; i++) {
        check_tensor(results.items[i], tolerance, expected[i], call.file, call.line);
    }
}

void assert_op_fails(op_call call, neap_status code, const char *words)
{
    create_contexts();
    for (size_t variant = 0; variant <= context_count; variant++) {
        neap_error error;
        op_results results = {0};
        neap_status status = try_variant(call, variant, &results, &error);

        /* With open sizes, the message may name them instead of giving numbers. */
        check_status(status, code, variant < context_count ? words : "", &error, call.file,
                     call.line);
    }
}
