/* An immediate call as a key and as a graph. The key is its operation and arguments, with each
 * tensor standing for its type and shape. */
#include "api/immediate.h"

#include "base/tensor_device.h"
#include "ops/registry.h"
#include <string.h>

enum { MOST_NESTING = NEAP_MAX_RANK + 2 };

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
        if (i >= NP_IMMEDIATE_LITERALS || !im->op->parameters[i].name || arg->name ||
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

void np_immediate_make_key(neap_immediate *im)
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

void np_immediate_build(neap_immediate *im)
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
