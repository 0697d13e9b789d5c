/* A graph that loads can be saved, and then loads with the same ports. */
#include "fuzz/graphs.h"

#include <stdio.h>

/* The parsers get the input itself, since a file's copy has a spare byte that hides an overrun. */
void fuzz_yaml(fuzz_input input)
{
    neap_graph *graph;
    if (fuzz_accepted(neap_graph_parse_yaml(fuzz_context(FUZZ_CHECKED), (const char *)input.data,
                                            input.size, fuzz_lend("input.yaml", input), &graph,
                                            &fuzz_error))) {
        neap_graph_release(fuzz_save_and_load(graph));
        neap_graph_release(graph);
    }
}

void fuzz_onnx(fuzz_input input)
{
    const char *path = fuzz_lend("input.onnx", input);
    neap_context *context = fuzz_context(FUZZ_CHECKED);
    neap_graph *graph;
    if (!fuzz_accepted(
            neap_graph_parse_onnx(context, input.data, input.size, path, &graph, &fuzz_error))) {
        return;
    }
    neap_graph_release(graph);
    if (fuzz_within_limits(neap_graph_load(context, path, &graph, &fuzz_error))) {
        neap_graph_release(fuzz_save_and_load(graph));
        neap_graph_release(graph);
    }
}

/* The text is quoted, so that all of it reaches the parser of expressions. The saved graph spells
 * it anew, and must compute the same. */
void fuzz_expression(fuzz_input input)
{
    static const char heading[] =
        "graphs: {inner: inner.yaml}\n"
        "inputs: {x: {type: f32, shape: [H, W, 3]}, i: {type: i32, shape: [W, 1]}, a b: u8}\n"
        "params: {p: 1.5}\n"
        "constants: {c: [1, 2, 3]}\n"
        "nodes: {edges: sobel(x), parts: channels(x)}\n"
        "outputs:\n"
        "  y: \"";
    char text[8192];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", heading);
    for (size_t i = 0; i < input.size && length + 8 < sizeof text; i++) {
        uint8_t byte = input.data[i];
        bool is_plain = byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F;
        length += (size_t)snprintf(text + length, 8, is_plain ? "%c" : "\\x%02x", byte);
    }
    text[length++] = '"';
    neap_graph *graph = fuzz_load((fuzz_input){(const uint8_t *)text, length});
    neap_graph *again = graph ? fuzz_save_and_load(graph) : NULL;
    if (again) {
        neap_pipeline *first = fuzz_compile(graph, FUZZ_CHECKED, NEAP_FUSION_ON);
        neap_pipeline *second = fuzz_compile(again, FUZZ_USUAL, NEAP_FUSION_ON);
        if (first && second) {
            fuzz_run_both(first, second, 1, "saved and loaded");
        }
        neap_pipeline_release(first);
        neap_pipeline_release(second);
    }
    neap_graph_release(again);
    neap_graph_release(graph);
}
