/* Restores a snapshot, and runs on with it. Anyone can compute a checksum, so the input is tried
 * with a sound header and checksum too. A refused one must leave the state as it was. */
#include "compile/digest.h"
#include "fuzz/graphs.h"

#include <stdlib.h>
#include <string.h>

enum { COUNT_AT = 12, SIZE_AT = 16, GRAPH_AT = 24, HEADER_BYTES = 32, CHECKSUM_BYTES = 8 };

/* Every kind of state. */
static const char graph_text[] = "inputs: {x: {type: f32, shape: [frames, 2]}}\n"
                                 "params: {time: {default: 0.0001, max: 0.0002}}\n"
                                 "graphs: {inner: inner.yaml}\n"
                                 "state:\n"
                                 "  count: {type: i32, next: count + 1}\n"
                                 "  flag: {type: bool, shape: [3], next: not flag}\n"
                                 "  last: {shape: [frames, 2], next: x}\n"
                                 "nodes:\n"
                                 "  filtered: fir(biquad(x, 1000), [0.25, 0.5, 0.25])\n"
                                 "  late: delay(smooth(envelope(x), 0.01), time, 0.5)\n"
                                 "  framed: blocks(x, graph=inner, size=4, hop=2)\n"
                                 "  dice: random_uniform([2]) + random_normal([2])\n"
                                 "outputs: [filtered, late, framed, dice, count, flag, last]\n";

typedef struct snapshot {
    uint8_t *bytes;
    size_t size;
} snapshot;

static snapshot take(neap_pipeline *pipeline)
{
    snapshot taken;
    REQUIRE_OK(neap_pipeline_snapshot(pipeline, NULL, 0, &taken.size, &fuzz_error));
    taken.bytes = malloc(taken.size);
    REQUIRE_OK(neap_pipeline_snapshot(pipeline, taken.bytes, taken.size, &taken.size, &fuzz_error));
    return taken;
}

static snapshot seal(fuzz_input input, const snapshot *model)
{
    snapshot sealed = {malloc(input.size), input.size};
    memcpy(sealed.bytes, input.data, input.size);
    memcpy(sealed.bytes, model->bytes, COUNT_AT);
    memcpy(sealed.bytes + SIZE_AT, &(uint64_t){input.size}, sizeof(uint64_t));
    memcpy(sealed.bytes + GRAPH_AT, model->bytes + GRAPH_AT, sizeof(uint64_t));
    uint64_t checksum = np_digest(0, sealed.bytes, input.size - CHECKSUM_BYTES);
    memcpy(sealed.bytes + input.size - CHECKSUM_BYTES, &checksum, CHECKSUM_BYTES);
    return sealed;
}

static void try_restoring(neap_pipeline *const pair[2], fuzz_input input)
{
    snapshot before = take(pair[0]);
    bool is_restored =
        fuzz_accepted(neap_pipeline_restore(pair[0], input.data, input.size, &fuzz_error));
    snapshot after = take(pair[0]);
    if (!is_restored) {
        REQUIRE(before.size == after.size && memcmp(before.bytes, after.bytes, after.size) == 0);
    } else if (fuzz_within_limits(
                   neap_pipeline_restore(pair[1], after.bytes, after.size, &fuzz_error))) {
        for (uint64_t seed = 0; seed < 2 && fuzz_run_both(pair[0], pair[1], seed, "restored");) {
            seed++;
        }
    }
    free(before.bytes);
    free(after.bytes);
}

/* Planning takes far longer than restoring, so the pipelines last until the exit. */
static neap_pipeline *pair[2];

static void release_pair(void)
{
    neap_pipeline_release(pair[0]);
    neap_pipeline_release(pair[1]);
}

static void make_pair(void)
{
    neap_context_options options = {sizeof options,           1,
                                    .jit = NEAP_OFF,          .arena = NEAP_OFF,
                                    .memory_limit = 16 << 20, .ignore_environment = true,
                                    .tuning_file = "off"};
    neap_context *context;
    neap_graph *graph;
    REQUIRE_OK(neap_context_create(&options, &context, &fuzz_error));
    REQUIRE_OK(neap_graph_parse_yaml(context, graph_text, sizeof graph_text - 1,
                                     fuzz_path("state.yaml"), &graph, &fuzz_error));
    for (size_t i = 0; i < COUNT(pair); i++) {
        REQUIRE_OK(neap_pipeline_create(graph, NULL, &pair[i], &fuzz_error));
    }
    neap_graph_release(graph);
    neap_context_release(context);
    REQUIRE(atexit(release_pair) == 0);
}

void fuzz_snapshot(fuzz_input input)
{
    if (!pair[0]) {
        make_pair();
    }
    try_restoring(pair, input);
    if (input.size >= HEADER_BYTES + CHECKSUM_BYTES) {
        snapshot model = take(pair[0]);
        snapshot sealed = seal(input, &model);
        try_restoring(pair, (fuzz_input){sealed.bytes, sealed.size});
        free(model.bytes);
        free(sealed.bytes);
    }
}

void fuzz_write_snapshot(const char *path)
{
    make_pair();
    REQUIRE(fuzz_run_both(pair[0], pair[1], 0, "fresh"));
    snapshot taken = take(pair[0]);
    REQUIRE_OK(neap_file_write(neap_pipeline_context(pair[0]), path,
                               &(neap_bytes){taken.bytes, taken.size}, 1, &fuzz_error));
    free(taken.bytes);
}
