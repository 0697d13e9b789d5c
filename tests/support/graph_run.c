/* Runs a random graph through the public API. */
#include "support/caller_buffer.h"
#include "support/graph_case.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct name {
    char text[32];
} name;

static name name_of(char prefix, int64_t number)
{
    name result;
    snprintf(result.text, sizeof result.text, "%c%lld", prefix, (long long)number);
    return result;
}

/* A named axis is named after its size, so equal sizes share a name. */
static const neap_value *add_input(neap_graph *graph, const char *label, const case_node *node)
{
    name names[NEAP_MAX_RANK];
    neap_pattern pattern = {.types = NEAP_TYPE_BIT(node->spec.type), .rank = node->spec.rank};
    for (int axis = 0; axis < node->spec.rank; axis++) {
        names[axis] = name_of('D', node->spec.shape[axis]);
        pattern.shape[axis] = node->axes >> axis & 1 ? (neap_dimension){0, names[axis].text}
                                                     : (neap_dimension){node->spec.shape[axis]};
    }
    neap_error error;
    const neap_value *value = NULL;
    assert_ok(neap_graph_input(graph, label, &pattern, NULL, &value, &error));
    return value;
}

static const neap_value *add_leaf(neap_graph *graph, const char *label, const case_node *node)
{
    neap_error error;
    const neap_value *value = NULL;
    if (node->kind == NODE_PARAM) {
        assert_ok(neap_graph_param(graph, label, node->values, NULL, NULL, &value, &error));
    } else if (node->kind == NODE_DIMENSION) {
        name dimension = name_of('D', neap_tensor_get_int(node->values, 0));
        assert_ok(neap_graph_dimension(graph, dimension.text, NULL, &value, &error));
    } else if (node->kind == NODE_CONSTANT) {
        neap_arg contents = neap_arg_tensor(node->values);
        assert_ok(neap_graph_constant(graph, &contents, NULL, &value, &error));
    } else {
        value = add_input(graph, label, node);
    }
    return value;
}

const neap_value *add_case_operation(neap_graph *graph, const char *label, const case_node *node,
                                     neap_arg *operands, neap_error *error)
{
    neap_arg args[MOST_OPERANDS + MOST_ATTRIBUTES] = {neap_arg_list(operands, node->operand_count)};
    int count = node->kind == NODE_JOIN ? 1 : node->operand_count;
    if (node->kind != NODE_JOIN) {
        memcpy(args, operands, count * sizeof *args);
    }
    memcpy(args + count, node->attributes, node->attribute_count * sizeof *args);
    neap_values results;
    neap_status status = neap_graph_add(graph, node->operation, args, count + node->attribute_count,
                                        &(neap_site){.node = label}, &results, error);
    return status == NEAP_OK ? results.items[node->result] : NULL;
}

static const neap_value *add_operation(neap_graph *graph, const char *label, const case_node *node,
                                       neap_arg *operands)
{
    neap_error error;
    const neap_value *value = add_case_operation(graph, label, node, operands, &error);
    assert_ok(value ? NEAP_OK : error.code);
    return value;
}

static bool is_shown(const case_node *node, bool every_operation)
{
    return every_operation ? node->kind >= NODE_MAP || node->is_output : node->is_output;
}

static neap_pipeline *compile(const graph_case *c, const neap_compile_options *options,
                              bool every_operation)
{
    neap_error error;
    neap_graph *graph = NULL;
    assert_ok(neap_graph_create(c->context, &graph, &error));
    neap_arg args[MOST_NODES];
    for (int i = 0; i < c->count; i++) {
        const case_node *node = &c->nodes[i];
        name label = name_of('n', i);
        neap_arg operands[MOST_OPERANDS];
        for (int j = 0; j < node->operand_count; j++) {
            operands[j] = args[node->operands[j] - c->nodes];
        }
        args[i] = node->kind == NODE_LITERAL ? node->attributes[0]
                  : node->kind < NODE_MAP
                      ? neap_arg_value(add_leaf(graph, label.text, node))
                      : neap_arg_value(add_operation(graph, label.text, node, operands));
        if (is_shown(node, every_operation)) {
            assert_ok(neap_graph_output(graph, label.text, args[i].as.value, NULL, &error));
        }
    }
    neap_pipeline *pipeline = NULL;
    assert_ok(neap_pipeline_create(graph, options, &pipeline, &error));
    neap_graph_release(graph);
    return pipeline;
}

static bool same_spec(const neap_spec *x, const neap_spec *y)
{
    return x->type == y->type && x->rank == y->rank &&
           memcmp(x->shape, y->shape, x->rank * sizeof *x->shape) == 0;
}

static void check_spec(const neap_spec *expected, int index, const neap_tensor *got)
{
    char text[NEAP_SPEC_TEXT];
    if (!same_spec(neap_tensor_spec(got), expected)) {
        fail_msg("n%d is %s", index, neap_spec_format(neap_tensor_spec(got), text, sizeof text));
    }
}

void find_node_values(graph_case *c)
{
    neap_compile_options options = {
        .size = sizeof options, .fusion = NEAP_FUSION_OFF, .threads = 1};
    neap_pipeline *pipeline = compile(c, &options, true);
    neap_tensor *inputs[MOST_NODES];
    neap_tensor *outputs[MOST_NODES] = {0};
    for (int i = 0, count = 0; i < c->count; i++) {
        if (c->nodes[i].kind == NODE_INPUT) {
            inputs[count++] = c->nodes[i].values;
        }
    }
    neap_error error;
    assert_ok(neap_pipeline_run(pipeline, inputs, outputs, &error));
    neap_pipeline_release(pipeline);
    for (int i = 0, count = 0; i < c->count; i++) {
        neap_tensor *output = is_shown(&c->nodes[i], true) ? outputs[count++] : NULL;
        if (c->nodes[i].kind >= NODE_MAP) {
            check_spec(&c->nodes[i].spec, i, c->nodes[i].values = output);
        } else {
            neap_tensor_release(output);
        }
    }
}

static neap_tensor *contiguous_copy(neap_context *context, const neap_tensor *tensor)
{
    neap_error error;
    neap_tensor *copy = NULL;
    assert_ok(neap_tensor_create(context, neap_tensor_spec(tensor), &copy, &error));
    neap_tensor_copy_out(tensor, neap_tensor_edit(copy));
    return copy;
}

/* All NaNs are alike, and so are all true bytes. */
static bool same_element(const neap_tensor *x, const neap_tensor *y, int64_t position)
{
    if (!neap_type_is_float(neap_tensor_spec(x)->type)) {
        return neap_tensor_get_int(x, position) == neap_tensor_get_int(y, position);
    }
    double a = neap_tensor_get_float(x, position);
    double b = neap_tensor_get_float(y, position);
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void check_same(const graph_case *c, int index, const neap_tensor *tensor,
                const neap_tensor *expected)
{
    check_spec(neap_tensor_spec(expected), index, tensor);
    neap_tensor *got = contiguous_copy(c->context, tensor);
    const char *got_bytes = neap_tensor_data(got);
    const char *expected_bytes = neap_tensor_data(expected);
    size_t size = neap_type_size(c->nodes[index].spec.type);
    bool identical = neap_tensor_count(got) == 0 ||
                     memcmp(got_bytes, expected_bytes, neap_tensor_bytes(got)) == 0;
    for (int64_t i = 0; !identical && i < neap_tensor_count(got); i++) {
        if (memcmp(got_bytes + i * size, expected_bytes + i * size, size) != 0 &&
            !same_element(got, expected, i)) {
            fail_msg("element %lld of n%d is %.17g, but was %.17g", (long long)i, index,
                     neap_tensor_get_float(got, i), neap_tensor_get_float(expected, i));
        }
    }
    neap_tensor_release(got);
}

/* The caller's side of one run. A port is an input or an output. */
typedef struct port {
    int node;
    caller_buffer buffer; /* none for an output that is allocated, or that overwrites an input */
    bool overwritten;
} port;

typedef struct run {
    const graph_case *c;
    uint64_t *seed;
    bool plain;
    port ports[2 * MOST_NODES];
    neap_tensor *tensors[2 * MOST_NODES];
    int input_count, count;
} run;

static void open_port(run *r, int node)
{
    bool plain = r->plain || random_between(r->seed, 0, 1);
    caller_buffer buffer =
        open_buffer(r->c->context, &r->c->nodes[node].spec, r->count, plain, r->seed);
    r->ports[r->count] = (port){node, buffer};
    r->tensors[r->count++] = buffer.tensor;
}

static void open_output(run *r, int node)
{
    for (int i = 0; i < r->input_count; i++) {
        if (!r->ports[i].overwritten &&
            same_spec(neap_tensor_spec(r->tensors[i]), &r->c->nodes[node].spec) &&
            random_between(r->seed, 0, 2) == 0) {
            r->ports[i].overwritten = true;
            r->ports[r->count] = (port){node};
            r->tensors[r->count++] = neap_tensor_retain(r->tensors[i]);
            return;
        }
    }
    if (random_between(r->seed, 0, 7) == 0) {
        r->ports[r->count] = (port){node};
        r->tensors[r->count++] = NULL;
        return;
    }
    open_port(r, node);
}

static void open_ports(run *r)
{
    neap_error error;
    for (int i = 0; i < r->c->count; i++) {
        if (r->c->nodes[i].kind == NODE_INPUT) {
            open_port(r, i);
            const void *elements = neap_tensor_data(r->c->nodes[i].values);
            assert_ok(neap_tensor_copy_in(r->tensors[r->input_count++], elements, &error));
        }
    }
    for (int i = 0; i < r->c->count; i++) {
        if (r->c->nodes[i].is_output) {
            open_output(r, i);
        }
    }
}

static void close_ports(run *r)
{
    for (int i = 0; i < r->count; i++) {
        if (!r->ports[i].buffer.tensor) {
            neap_tensor_release(r->tensors[i]);
        } else if (!close_buffer(r->ports[i].buffer)) {
            fail_msg("a gap in the buffer of n%d was written to", r->ports[i].node);
        }
    }
}

void check_pipeline(const graph_case *c, const neap_compile_options *options, uint64_t *seed,
                    neap_tensor **expected)
{
    neap_pipeline *pipeline = compile(c, options, false);
    for (int round = 0; round < 2; round++) {
        neap_error error;
        run r = {c, seed, round == 0};
        open_ports(&r);
        assert_ok(neap_pipeline_run(pipeline, r.tensors, r.tensors + r.input_count, &error));
        for (int i = 0; i < r.count; i++) {
            int node = r.ports[i].node;
            if (i >= r.input_count && !expected[node]) {
                check_spec(&c->nodes[node].spec, node, r.tensors[i]);
                expected[node] = contiguous_copy(c->context, r.tensors[i]);
            }
            if (!r.ports[i].overwritten) {
                check_same(c, node, r.tensors[i],
                           i < r.input_count ? c->nodes[node].values : expected[node]);
            }
        }
        close_ports(&r);
    }
    neap_pipeline_release(pipeline);
}

void choose_random_graphs(uint64_t *count, uint64_t *first)
{
    char *choice = getenv("NEAP_RANDOM_GRAPHS");
    if (choice) {
        *count = strtoull(choice, &choice, 10);
        *first = *choice == ',' ? strtoull(choice + 1, &choice, 10) : *first;
        if (*count == 0 || *choice) {
            fail_msg("NEAP_RANDOM_GRAPHS must be COUNT or COUNT,FIRST_SEED");
        }
    }
}
