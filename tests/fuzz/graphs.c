#include "fuzz/graphs.h"

#include <stdio.h>
#include <string.h>

static void compare_ports(const neap_graph *a, const neap_graph *b, neap_port_kind kind)
{
    REQUIRE(neap_graph_port_count(a, kind) == neap_graph_port_count(b, kind));
    for (size_t i = 0; i < neap_graph_port_count(a, kind); i++) {
        const neap_port *before = neap_graph_port(a, kind, i);
        const neap_port *after = neap_graph_port(b, kind, i);
        if (strcmp(before->name, after->name) != 0) {
            fuzz_fail("the port '%s' became '%s'", before->name, after->name);
        }
        if (kind == NEAP_INPUTS) {
            REQUIRE(before->pattern.types == after->pattern.types);
            REQUIRE(before->pattern.rank == after->pattern.rank);
        } else if (kind == NEAP_PARAMS) {
            REQUIRE(before->min == after->min && before->max == after->max);
        }
        if (before->initial) {
            fuzz_compare(before->initial, after->initial, before->name);
        }
    }
}

neap_graph *fuzz_save_and_load(const neap_graph *graph)
{
    const char *path = fuzz_path("saved.yaml");
    neap_graph *again;
    if (!fuzz_within_limits(neap_graph_save(graph, path, &fuzz_error)) ||
        !fuzz_within_limits(
            neap_graph_load(neap_graph_context(graph), path, &again, &fuzz_error))) {
        return NULL;
    }
    for (int kind = NEAP_INPUTS; kind <= NEAP_STATES; kind++) {
        compare_ports(graph, again, kind);
    }
    return again;
}

neap_graph *fuzz_load(fuzz_input input)
{
    neap_graph *graph;
    neap_status status =
        neap_graph_load(fuzz_context(FUZZ_CHECKED), fuzz_lend("input", input), &graph, &fuzz_error);
    return fuzz_accepted(status) ? graph : NULL;
}

neap_pipeline *fuzz_compile(neap_graph *graph, fuzz_machine machine, neap_fusion fusion)
{
    neap_compile_options options = {sizeof options, fuzz_context(machine), .fusion = fusion};
    neap_pipeline *pipeline;
    bool is_small = neap_graph_port_count(graph, NEAP_INPUTS) <= FUZZ_MOST_PORTS &&
                    neap_graph_port_count(graph, NEAP_OUTPUTS) <= FUZZ_MOST_PORTS;
    return is_small && fuzz_accepted(neap_pipeline_create(graph, &options, &pipeline, &fuzz_error))
               ? pipeline
               : NULL;
}

void fuzz_end_call(fuzz_call *call, neap_status status)
{
    call->status = status;
    (void)snprintf(call->message, sizeof call->message, "%.255s",
                   fuzz_accepted(status) ? "success" : fuzz_error.message);
}

bool fuzz_compare_calls(const fuzz_call *a, const fuzz_call *b, const char *what)
{
    if (a->status == NEAP_ERROR_LIMIT || b->status == NEAP_ERROR_LIMIT) {
        return false;
    }
    if ((a->status == NEAP_OK) != (b->status == NEAP_OK)) {
        fuzz_fail("%s: \"%s\" became \"%s\"", what, a->message, b->message);
    }
    for (size_t i = 0; a->status == NEAP_OK && i < FUZZ_MOST_PORTS && a->outputs[i]; i++) {
        fuzz_compare(a->outputs[i], b->outputs[i], what);
    }
    return true;
}

bool fuzz_run_both(neap_pipeline *a, neap_pipeline *b, uint64_t seed, const char *what)
{
    fuzz_call first = {0};
    fuzz_call second = {0};
    bool is_compared = fuzz_make_inputs(&first, a, seed);
    if (is_compared) {
        fuzz_end_call(&first, neap_pipeline_run(a, first.inputs, first.outputs, &fuzz_error));
        fuzz_end_call(&second, neap_pipeline_run(b, first.inputs, second.outputs, &fuzz_error));
        is_compared = fuzz_compare_calls(&first, &second, what);
    }
    fuzz_release_call(&first);
    fuzz_release_call(&second);
    return is_compared;
}

void fuzz_release_call(fuzz_call *call)
{
    for (size_t i = 0; i < FUZZ_MOST_PORTS; i++) {
        neap_tensor_release(call->inputs[i]);
        neap_tensor_release(call->outputs[i]);
    }
}
