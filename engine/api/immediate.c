/* A call's key is its operation and arguments, with each tensor standing for its type and shape. */
#include "api/pipeline.h"

#include "base/tensor_device.h"
#include "ops/registry.h"
#include <neap/immediate.h>
#include <string.h>

enum { SETS = 64, WAYS = 4, MOST_NESTING = NEAP_MAX_RANK + 2, MOST_LITERALS = 4 };

typedef struct entry {
    uint64_t hash;
    char *key;
    size_t key_bytes;
    neap_pipeline *pipeline;
} entry;

struct neap_immediate {
    neap_context *context;
    np_trap trap;
    np_region region;          /* for the lists below, which keep their room */
    np_region scratch;         /* for building one graph */
    entry entries[SETS][WAYS]; /* the latest in use first */
    neap_tensor *literals[MOST_LITERALS];

    neap_immediate *inner; /* takes the calls that come from a callback of the one in progress */
    size_t depth;

    /* The call in progress. */
    bool is_running, is_doomed;
    const np_op *op;
    const neap_arg *args;
    size_t count;
    const np_device *device; /* of the first operand that is on one, or NULL */
    bool has_graph;          /* which may change or be freed, so its pipeline is not kept */
    bool passes_literals;    /* as inputs, so that one plan serves every number */
    NP_LIST(uint64_t) key;
    NP_LIST(neap_tensor *) inputs;
    NP_LIST(neap_tensor *) results;
    neap_graph *graph;
    neap_pipeline *pipeline;
};

static bool is_number(const neap_arg *arg)
{
    return arg->kind == NEAP_ARG_INT || arg->kind == NEAP_ARG_FLOAT;
}

static bool can_pass_literals(const neap_immediate *im)
{
    bool has_tensor = false;
    for (size_t i = 0; i < im->count; i++) {
        const neap_arg *arg = &im->args[i];
        bool is_f32 =
            arg->kind == NEAP_ARG_TENSOR && arg->as.tensor && arg->as.tensor->spec.type == NEAP_F32;
        if (i >= MOST_LITERALS || !im->op->parameters[i].name || arg->name ||
            im->op->parameters[i].kind != NEAP_OPERAND || !(is_f32 || is_number(arg))) {
            return false;
        }
        has_tensor = has_tensor || is_f32;
    }
    return has_tensor;
}

static void add_word(neap_immediate *im, uint64_t word)
{
    if (im->key.count == im->key.capacity) {
        NP_RESERVE(&im->region, &im->key);
    }
    im->key.items[im->key.count++] = word;
}

static void add_text(neap_immediate *im, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    add_word(im, text ? length + 1 : 0);
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, text + at, length - at < sizeof word ? length - at : sizeof word);
        add_word(im, word);
    }
}

static void add_tensor(neap_immediate *im, neap_tensor *tensor)
{
    add_word(im, NEAP_ARG_TENSOR | tensor->spec.type << 8 | (unsigned)tensor->spec.rank << 16);
    for (int axis = 0; axis < tensor->spec.rank; axis++) {
        add_word(im, (uint64_t)tensor->spec.shape[axis]);
    }
    NP_PUSH(&im->region, &im->inputs, tensor);
    if (tensor->mirror && !im->device && (im->device = np_tensor_home(tensor)) != NULL) {
        add_word(im, (uintptr_t)im->device);
    }
}

static void add_arg(neap_immediate *im, const neap_arg *arg, int depth)
{
    add_text(im, arg->name);
    if (arg->kind == NEAP_ARG_TENSOR && arg->as.tensor) {
        add_tensor(im, arg->as.tensor);
        return;
    }
    add_word(im, arg->kind);
    im->has_graph = im->has_graph || arg->kind == NEAP_ARG_GRAPH;
    if (arg->kind == NEAP_ARG_VALUE || depth > MOST_NESTING) {
        np_raise(&im->trap, NEAP_ERROR_ARGUMENT, "%s: %s", im->op->about.name,
                 depth > MOST_NESTING ? "a list nests past the rank limit of 8"
                                      : "an immediate operation takes tensors, not graph values");
    } else if (arg->kind == NEAP_ARG_TEXT) {
        add_text(im, arg->as.text);
    } else if (arg->kind == NEAP_ARG_LIST) {
        add_word(im, arg->as.list.count);
        for (size_t i = 0; i < arg->as.list.count; i++) {
            add_arg(im, &arg->as.list.items[i], depth + 1);
        }
    } else if (arg->kind != NEAP_ARG_NONE) {
        add_word(im, arg->kind == NEAP_ARG_BOOL ? arg->as.boolean : (uint64_t)arg->as.integer);
    }
}

static void make_key(neap_immediate *im)
{
    im->key.count = im->inputs.count = 0;
    im->has_graph = false;
    im->device = NULL;
    im->passes_literals = im->op->plain_literals && can_pass_literals(im);
    add_word(im, (uintptr_t)im->op);
    for (size_t i = 0; i < im->count; i++) {
        const neap_arg *arg = &im->args[i];
        if (!im->passes_literals || !is_number(arg)) {
            add_arg(im, arg, 0);
            continue;
        }
        if (!im->literals[i]) {
            im->literals[i] = np_tensor_in(&im->region, &(neap_spec){NEAP_F32});
        }
        *(float *)(void *)im->literals[i]->data =
            arg->kind == NEAP_ARG_INT ? (float)arg->as.integer : (float)arg->as.number;
        add_word(im, 0);
        add_tensor(im, im->literals[i]);
    }
}

/* The argument with the graph's next inputs in place of its tensors. */
static neap_arg over_inputs(neap_immediate *im, neap_arg arg)
{
    if (arg.kind == NEAP_ARG_LIST) {
        neap_arg *items = NP_NEW(&im->scratch, neap_arg, arg.as.list.count);
        for (size_t i = 0; i < arg.as.list.count; i++) {
            items[i] = over_inputs(im, arg.as.list.items[i]);
        }
        arg.as.list.items = items;
    } else if ((arg.kind == NEAP_ARG_TENSOR && arg.as.tensor) ||
               (im->passes_literals && is_number(&arg))) {
        size_t index = im->graph->ports[NEAP_INPUTS].count;
        const neap_spec *spec = &im->inputs.items[index]->spec;
        neap_pattern pattern = {NEAP_TYPE_BIT(spec->type), spec->rank};
        for (int axis = 0; axis < spec->rank; axis++) {
            pattern.shape[axis].size = spec->shape[axis];
        }
        arg.kind = NEAP_ARG_VALUE;
        np_check(&im->trap,
                 neap_graph_input(im->graph, np_region_print(&im->scratch, "tensor %zu", index + 1),
                                  &pattern, NULL, &arg.as.value, im->trap.error));
    }
    return arg;
}

static void build_pipeline(neap_immediate *im)
{
    np_trap *trap = &im->trap;
    np_check(trap, neap_graph_create(im->context, &im->graph, trap->error));
    neap_arg all = over_inputs(im, neap_arg_list(im->args, im->count));
    neap_values results;
    np_check(trap, np_op_add(im->graph, im->op, all.as.list.items, im->count, NULL, &results,
                             trap->error));
    if (im->graph->ports[NEAP_INPUTS].count != im->inputs.count ||
        im->graph->ports[NEAP_OUTPUTS].count) {
        np_raise(trap, NEAP_ERROR_ARGUMENT,
                 "%s: it declares inputs or outputs, so it needs a graph", im->op->about.name);
    }
    for (size_t i = 0; i < results.count; i++) {
        np_check(trap,
                 neap_graph_output(im->graph, np_region_print(&im->scratch, "result %zu", i + 1),
                                   results.items[i], NULL, trap->error));
    }
    const bool is_ours = im->device && im->device->context->devices == im->context->devices;
    const neap_compile_options options = {sizeof options,
                                          .device = is_ours ? im->device->about.name : "cpu"};
    np_check(trap, neap_pipeline_create(im->graph, &options, &im->pipeline, trap->error));
}

static void forget_entry(entry *old)
{
    neap_pipeline_release(old->pipeline);
    neap_free(old->key);
    *old = (entry){0};
}

static entry *find_entry(neap_immediate *im)
{
    size_t bytes = im->key.count * sizeof(uint64_t);
    uint64_t hash = np_hash(0, im->key.items, bytes);
    entry *set = im->entries[hash % SETS];
    int way = 0;
    while (way < WAYS && !(set[way].hash == hash && set[way].key_bytes == bytes &&
                           memcmp(set[way].key, im->key.items, bytes) == 0)) {
        way++;
    }
    if (way == WAYS) {
        build_pipeline(im);
        void *key;
        np_check(&im->trap, np_heap_allocate(im->context->heap, bytes, &key, im->trap.error));
        forget_entry(&set[--way]);
        set[way] = (entry){hash, memcpy(key, im->key.items, bytes), bytes, im->pipeline};
        im->pipeline = NULL;
    }
    for (; way > 0; way--) {
        entry used = set[way];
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
    make_key(im);
    entry *found = find_entry(im);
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
    for (int set = 0; set < SETS; set++) {
        for (int way = 0; way < WAYS; way++) {
            forget_entry(&immediate->entries[set][way]);
        }
    }
    neap_context *context = immediate->context;
    np_region_free(&immediate->scratch);
    np_region_free(&immediate->region);
    neap_free(immediate);
    neap_context_release(context);
}
