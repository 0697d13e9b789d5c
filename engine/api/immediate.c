/* Running immediate calls, on a cache of their pipelines. */
#include "api/immediate.h"

#include <string.h>

static void forget_entry(np_immediate_entry *old)
{
    neap_pipeline_release(old->pipeline);
    neap_free(old->key);
    *old = (np_immediate_entry){0};
}

static np_immediate_entry *find_entry(neap_immediate *im)
{
    size_t bytes = im->key.count * sizeof(uint64_t);
    uint64_t hash = np_hash(0, im->key.items, bytes);
    np_immediate_entry *set = im->entries[hash % NP_IMMEDIATE_SETS];
    int way = 0;
    while (way < NP_IMMEDIATE_WAYS && !(set[way].hash == hash && set[way].key_bytes == bytes &&
                                        memcmp(set[way].key, im->key.items, bytes) == 0)) {
        way++;
    }
    if (way == NP_IMMEDIATE_WAYS) {
        np_immediate_build(im);
        void *key;
        np_check(&im->trap, np_heap_allocate(im->context->heap, bytes, &key, im->trap.error));
        forget_entry(&set[--way]);
        set[way] =
            (np_immediate_entry){hash, memcpy(key, im->key.items, bytes), bytes, im->pipeline};
        im->pipeline = NULL;
    }
    for (; way > 0; way--) {
        np_immediate_entry used = set[way];
        set[way] = set[way - 1];
        set[way - 1] = used;
    }
    return set;
}

/* The arena, the plan's own tables, and state such as a delay line. */
static size_t held_bytes(const neap_pipeline *pipeline)
{
    size_t bytes = pipeline->arena_bytes + (pipeline->plans ? pipeline->plans->region.total : 0);
    for (int i = 0; i < pipeline->recipe.device_count; i++) {
        bytes += pipeline->recipe.devices[i].arena->bytes;
    }
    for (const np_state_cell *cell = pipeline->cells.first; cell; cell = cell->next) {
        bytes += np_state_size(&cell->layout);
    }
    return bytes;
}

static void compute(void *argument)
{
    enum { MOST_KEPT_BYTES = 1 << 20 };
    neap_immediate *im = argument;
    np_immediate_make_key(im);
    np_immediate_entry *found = find_entry(im);
    neap_pipeline *pipeline = found->pipeline;
    np_cells_reset(&pipeline->cells);
    while (im->results.count < pipeline->recipe.ports[NEAP_OUTPUTS].count) {
        NP_PUSH(&im->region, &im->results, NULL);
    }
    neap_status status =
        neap_pipeline_run(pipeline, im->inputs.items, im->results.items, im->trap.error);
    /* Planning is cheap beside work that needs this much, and hundreds of such plans are not. */
    if (held_bytes(pipeline) > MOST_KEPT_BYTES || im->has_graph) {
        forget_entry(found);
    }
    np_check(&im->trap, status);
}

static neap_status descend(neap_immediate *im, neap_error *error)
{
    size_t limit = im->context->limits.graph_nesting;
    if (im->depth >= limit) {
        return neap_error_set(
            error, NEAP_ERROR_LIMIT, NULL,
            "own operations nest deeper than %zu levels (the limit graph_nesting)", limit);
    }
    neap_status status =
        im->inner ? NEAP_OK : neap_immediate_create(im->context, &im->inner, error);
    if (status == NEAP_OK) {
        im->inner->depth = im->depth + 1;
    }
    return status;
}

neap_status neap_immediate_run(neap_immediate *immediate, const neap_operation *operation,
                               const neap_arg *args, size_t count, neap_tensors *results,
                               neap_error *error)
{
    neap_immediate *im = immediate;
    *results = (neap_tensors){0};
    if (im->is_running) {
        neap_status status = descend(im, error);
        return status ? status
                      : neap_immediate_run(im->inner, operation, args, count, results, error);
    }
    neap_immediate_forget(im);
    im->op = (const np_op *)operation;
    im->args = args;
    im->count = count;
    im->trap.error = error;
    im->is_running = true;
    neap_status status = np_protect(&im->trap, compute, im);
    im->is_running = false;
    if (im->graph) {
        neap_pipeline_release(im->pipeline);
        neap_graph_release(im->graph);
        im->pipeline = NULL;
        im->graph = NULL;
        np_region_reset(&im->scratch);
    }
    if (im->is_doomed) {
        neap_immediate_release(im);
        return neap_error_set(error, NEAP_ERROR_CANCELLED, NULL,
                              "a callback released its own caller");
    }
    *results = (neap_tensors){im->results.items, status == NEAP_OK ? im->results.count : 0};
    return status;
}

void neap_immediate_forget(neap_immediate *immediate)
{
    if (immediate->inner) {
        neap_immediate_forget(immediate->inner);
    }
    while (!immediate->is_running && immediate->results.count > 0) {
        neap_tensor_release(immediate->results.items[--immediate->results.count]);
    }
}

neap_status neap_immediate_create(neap_context *context, neap_immediate **immediate,
                                  neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(context->heap, sizeof **immediate, &memory, error);
    if (status == NEAP_OK) {
        neap_immediate *made = *immediate = memset(memory, 0, sizeof *made);
        made->context = neap_context_retain(context);
        made->region = made->scratch = (np_region){.heap = context->heap, .trap = &made->trap};
    }
    return status;
}

void neap_immediate_release(neap_immediate *immediate)
{
    if (!immediate) {
        return;
    }
    if (immediate->is_running) {
        immediate->is_doomed = true;
        return;
    }
    neap_immediate_forget(immediate);
    neap_immediate_release(immediate->inner);
    for (int set = 0; set < NP_IMMEDIATE_SETS; set++) {
        for (int way = 0; way < NP_IMMEDIATE_WAYS; way++) {
            forget_entry(&immediate->entries[set][way]);
        }
    }
    neap_context *context = immediate->context;
    np_region_free(&immediate->scratch);
    np_region_free(&immediate->region);
    neap_free(immediate);
    neap_context_release(context);
}
