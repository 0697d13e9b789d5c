/* A host's loop around a pipeline, with the habits of one case. */
#define _POSIX_C_SOURCE 200809L
#include "estimates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static neap_status halve(const neap_call *call, neap_tensor *const *operands,
                         neap_tensor *const *results, neap_error *error)
{
    (void)call;
    (void)error;
    const float *from = neap_tensor_data(operands[0]);
    float *to = neap_tensor_edit(results[0]);
    for (int64_t i = 0, count = neap_tensor_count(results[0]); i < count; i++) {
        to[i] = from[i] / 2;
    }
    return NEAP_OK;
}

static neap_context *context_for(const habits *way)
{
    int threads = way->context_threads ? way->context_threads : way->threads;
    neap_context_options options = {sizeof options,
                                    threads < 0 ? 0 : threads + !threads,
                                    way->isa,
                                    way->without_jit ? NEAP_OFF : NEAP_ON,
                                    .flush_denormals = way->flushes,
                                    .ignore_environment = true};
    neap_definition definition = {sizeof definition, "halve", .run = halve, .parameter_count = 1,
                                  .parameters = &(neap_parameter){"x", NEAP_OPERAND}};
    neap_error error;
    neap_context *context = NULL;
    check(neap_context_create(&options, &context, &error), &error);
    check(neap_operation_define(context, &definition, NULL, &error), &error);
    return context;
}

static neap_spec spec_for(const neap_port *port, int64_t size)
{
    neap_spec spec = {NEAP_BOOL, port->pattern.rank};
    while (!(port->pattern.types & NEAP_TYPE_BIT(spec.type))) {
        spec.type++;
    }
    for (int axis = 0; axis < spec.rank; axis++) {
        spec.shape[axis] = port->pattern.shape[axis].name ? size : port->pattern.shape[axis].size;
    }
    return spec;
}

static neap_tensor *filled(neap_tensor *tensor, double scale)
{
    bool is_float = neap_type_is_float(neap_tensor_spec(tensor)->type);
    for (int64_t i = 0, count = neap_tensor_count(tensor); i < count; i++) {
        double number = (double)(i * 7919 % 97 + 1);
        (void)neap_tensor_set_float(tensor, i, is_float ? number / 97 * scale : number, NULL);
    }
    return tensor;
}

static neap_tensor *new_tensor(neap_context *context, const neap_spec *spec)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    check(neap_tensor_create(context, spec, &tensor, &error), &error);
    return tensor;
}

static neap_tensor *awkward_tensor(neap_context *context, const neap_spec *spec, const habits *way,
                                   void **memory)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    int64_t strides[NEAP_MAX_RANK], bytes = (int64_t)neap_type_size(spec->type);
    for (int axis = spec->rank - 1; axis >= 0; axis--) {
        strides[axis] = bytes * (axis == 0 && way->spacing ? way->spacing : 1);
        bytes = strides[axis] * spec->shape[axis];
    }
    check(neap_allocate(context, (size_t)bytes + 1, memory, &error), &error);
    check(neap_tensor_wrap(context, spec, (char *)*memory + way->is_misaligned,
                           &(neap_wrap_options){sizeof(neap_wrap_options), strides}, &tensor,
                           &error),
          &error);
    return tensor;
}

/* The graph with its second input given once and for all. */
static neap_graph *with_constant_w(neap_graph *inner, int64_t size)
{
    neap_error error;
    neap_context *context = neap_graph_context(inner);
    neap_graph *graph = NULL;
    const neap_value *x = NULL;
    neap_values results = {0};
    neap_spec spec = spec_for(neap_graph_port(inner, NEAP_INPUTS, 1), size);
    neap_tensor *w = filled(new_tensor(context, &spec), 1);
    const neap_pattern *pattern = &neap_graph_port(inner, NEAP_INPUTS, 0)->pattern;
    check(neap_graph_create(context, &graph, &error), &error);
    check(neap_graph_input(graph, "x", pattern, NULL, &x, &error), &error);
    const neap_arg args[] = {neap_arg_value(x), neap_arg_tensor(w)};
    check(neap_graph_call(graph, inner, args, 2, NULL, &results, &error), &error);
    check(neap_graph_output(graph, "y", results.items[0], NULL, &error), &error);
    neap_tensor_release(w);
    neap_graph_release(inner);
    return graph;
}

static void make_inputs(loop *l, int shape, int64_t size)
{
    neap_context *context = neap_pipeline_context(l->pipeline);
    for (size_t i = 0; i < l->input_count; i++) {
        neap_spec spec = spec_for(neap_pipeline_port(l->pipeline, NEAP_INPUTS, i), size);
        neap_tensor *tensor = i == 0 && (l->way.spacing || l->way.is_misaligned)
                                  ? awkward_tensor(context, &spec, &l->way, &l->memory[shape][i])
                                  : new_tensor(context, &spec);
        l->inputs[shape][i] = filled(tensor, l->way.has_denormals && i == 0 ? 1e-39 : 1);
    }
}

static void prepare_range(loop *l)
{
    neap_error error;
    neap_spec least[MOST_PORTS], most[MOST_PORTS];
    for (size_t i = 0; i < l->input_count; i++) {
        least[i] = *neap_tensor_spec(l->inputs[0][i]);
        most[i] = *neap_tensor_spec(l->inputs[SHAPES - 1][i]);
    }
    check(neap_pipeline_prepare_range(l->pipeline, least, most, NULL, &error), &error);
}

void loop_open(loop *l, habits way, int64_t size, double budget_ms)
{
    neap_error error;
    neap_context *context = context_for(&way);
    neap_graph *graph = NULL;
    *l = (loop){way};
    check(neap_graph_parse_yaml(context, way.graph, strlen(way.graph), NULL, &graph, &error),
          &error);
    graph = way.has_constant_w ? with_constant_w(graph, size) : graph;
    neap_compile_options options = {sizeof options, .threads = way.threads < 0 ? 0 : way.threads,
                                    .budget_ms = budget_ms};
    check(neap_pipeline_create(graph, &options, &l->pipeline, &error), &error);
    neap_graph_release(graph);
    neap_context_release(context);
    l->input_count = neap_pipeline_port_count(l->pipeline, NEAP_INPUTS);
    l->output_count = neap_pipeline_port_count(l->pipeline, NEAP_OUTPUTS);
    for (int shape = 0; shape < (way.changes_shape ? SHAPES : 1); shape++) {
        make_inputs(l, shape, size + shape);
    }
    if (way.prepares_range) {
        prepare_range(l);
    }
}

static void release_held(loop *l)
{
    for (int i = 0; i < l->way.held_outputs * MOST_PORTS; i++) {
        neap_tensor_release(l->held[i / MOST_PORTS][i % MOST_PORTS]);
        l->held[i / MOST_PORTS][i % MOST_PORTS] = NULL;
    }
}

void loop_run(loop *l)
{
    neap_error error;
    int64_t shape = l->way.changes_shape ? l->runs % SHAPES : 0;
    int held = l->way.held_outputs;
    neap_tensor **outputs = held ? l->held[l->runs % held] : l->outputs[shape];
    check(neap_pipeline_run(l->pipeline, l->inputs[shape], outputs, &error), &error);
    if (++l->runs % (held + !held) == 0) {
        release_held(l);
    }
}

void loop_close(loop *l)
{
    release_held(l);
    for (int i = 0; i < SHAPES * MOST_PORTS; i++) {
        neap_tensor_release(l->inputs[i / MOST_PORTS][i % MOST_PORTS]);
        neap_tensor_release(l->outputs[i / MOST_PORTS][i % MOST_PORTS]);
        neap_free(l->memory[i / MOST_PORTS][i % MOST_PORTS]);
    }
    neap_pipeline_release(l->pipeline);
}
