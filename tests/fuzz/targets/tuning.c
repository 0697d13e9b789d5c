/* A tuning file that is accepted is written back the same, and changes no bit of a result. */
#include "base/tuning.h"
#include "fuzz/graphs.h"

#include <string.h>

static const char graph_text[] =
    "inputs: {x: {type: f32, shape: [1, 4, 5, 7]}, w: {type: f32, shape: [9, 4, 3, 3]},\n"
    "         a: {type: u8, shape: [5, 70]}}\n"
    "nodes:\n"
    "  layer: relu(conv(x, w, pads=1))\n"
    "  product: matmul(reshape(w, [9, 36]), reshape(w, [36, 9]))\n"
    "  bytes: matmul_integer(a, transpose(a))\n"
    "outputs: [layer, product, bytes]\n";

static void run_tuned(const neap_tuning *tuning)
{
    neap_context *context = fuzz_make_context((neap_context_options){.tuning = tuning});
    neap_graph *graph = fuzz_load((fuzz_input){(const uint8_t *)graph_text, sizeof graph_text - 1});
    neap_compile_options options = {sizeof options, context};
    neap_pipeline *usual = graph ? fuzz_compile(graph, FUZZ_USUAL, NEAP_FUSION_DEFAULT) : NULL;
    neap_pipeline *tuned = NULL;
    if (usual && fuzz_within_limits(neap_pipeline_create(graph, &options, &tuned, &fuzz_error))) {
        fuzz_run_both(usual, tuned, 1, "tuned");
    }
    neap_pipeline_release(tuned);
    neap_pipeline_release(usual);
    neap_graph_release(graph);
    neap_context_release(context);
}

void fuzz_tuning(fuzz_input input)
{
    static const np_cpu cpu = {"Sample CPU @ 2.50GHz", .cache_bytes = {49152, 2097152}};
    const neap_tuning untouched = {1, 2, 3, 4};
    neap_tuning tuning = untouched;
    if (np_tuning_parse(&cpu, NK_ISA_AVX2, (const char *)input.data, input.size, &tuning)) {
        REQUIRE(memcmp(&tuning, &untouched, sizeof tuning) == 0);
        return;
    }
    char text[NP_TUNING_FILE_BYTES];
    size_t length = np_tuning_format(&cpu, NK_ISA_AVX2, &tuning, text);
    neap_tuning again;
    REQUIRE(!np_tuning_parse(&cpu, NK_ISA_AVX2, text, length, &again));
    REQUIRE(memcmp(&tuning, &again, sizeof tuning) == 0);
    run_tuned(&tuning);
}
