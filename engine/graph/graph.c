#include "graph/nodes.h"

#include "base/tensor_lineage.h"
#include "graph/literal.h"

#include <string.h>

neap_status neap_graph_create(neap_context *context, neap_graph **graph, neap_error *error)
{
    if (!context) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a graph needs a context");
    }
    void *memory;
    neap_status status = np_heap_allocate(context->heap, sizeof **graph, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_graph *made = *graph = memset(memory, 0, sizeof *made);
    atomic_init(&made->references, 1);
    made->context = neap_context_retain(context);
    made->region = made->scratch = (np_region){.heap = context->heap, .trap = &made->trap};
    made->dims.region = &made->region;
    made->name = made->description = "";
    return NEAP_OK;
}

neap_graph *neap_graph_retain(neap_graph *graph)
{
    atomic_fetch_add(&graph->references, 1);
    return graph;
}

void neap_graph_release(neap_graph *graph)
{
    if (!graph || atomic_fetch_sub(&graph->references, 1) != 1) {
        return;
    }
    neap_context *context = graph->context;
    np_region_free(&graph->scratch);
    np_region_free(&graph->region);
    neap_free(graph);
    neap_context_release(context);
}

neap_context *neap_graph_context(const neap_graph *graph)
{
    return graph->context;
}

/* Names stay in their tables, but one whose node has been taken back no longer counts. */
static void take_back(neap_graph *graph, size_t node_count, size_t value_count)
{
    while (graph->nodes.count > node_count) {
        ((np_node *)graph->nodes.items[--graph->nodes.count])->graph = NULL;
    }
    graph->value_count = value_count;
}

neap_status np_graph_edit(neap_graph *graph, const neap_site *site, void (*body)(void *argument),
                          void *argument, neap_error *error)
{
    if (graph->is_sealed) {
        return neap_error_set(error, NEAP_ERROR_BUSY, site,
                              "a shape rule cannot use its own graph");
    }
    np_trap outer = graph->trap;
    size_t node_count = graph->nodes.count;
    size_t value_count = graph->value_count;
    size_t state_count = graph->ports[NEAP_STATES].count;
    size_t silence_count = graph->silences.count;
    size_t inner_nodes = graph->inner_nodes;
    graph->trap.error = error;
    graph->trap.site = site;
    if (graph->edit_depth++ == 0) {
        graph->trap.deadline = np_context_deadline(graph->context);
    }
    neap_status status = np_protect(&graph->trap, body, argument);
    graph->trap = outer;
    if (status != NEAP_OK) {
        take_back(graph, node_count, value_count);
        graph->ports[NEAP_STATES].count = state_count;
        graph->inner_nodes = inner_nodes;
        np_silences_take_back(&graph->silences, silence_count, node_count);
    }
    if (--graph->edit_depth == 0) {
        np_region_reset(&graph->scratch);
    }
    return status;
}

np_builder np_graph_builder(neap_graph *graph, const np_origin *origin)
{
    return (np_builder){
        .trap = &graph->trap, .region = &graph->scratch, .dims = &graph->dims, .origin = origin};
}

const char *np_graph_keep_text(neap_graph *graph, const char *text)
{
    char *kept = np_table_get_text(&graph->texts, text);
    if (!kept) {
        kept = np_region_text(&graph->region, text);
        *np_table_place_text(&graph->texts, &graph->region, text) = kept;
    }
    return kept;
}

neap_site np_graph_keep_site(neap_graph *graph, const neap_site *site)
{
    neap_site kept = site ? *site : (neap_site){0};
    kept.file = kept.file ? np_graph_keep_text(graph, kept.file) : NULL;
    kept.node = np_region_text(&graph->region, kept.node);
    return kept;
}

np_node *np_node_create(neap_graph *graph, np_node_kind kind, const char *operation)
{
    np_node *node = NP_NEW(&graph->region, np_node, 1);
    node->kind = kind;
    node->graph = graph;
    node->origin = (np_origin){np_graph_keep_site(graph, graph->trap.site), operation};
    return node;
}

void np_graph_check_room(neap_graph *graph, size_t nodes)
{
    size_t limit = graph->context->limits.nodes;
    if (graph->nodes.count + graph->inner_nodes + nodes > limit) {
        np_raise(&graph->trap, NEAP_ERROR_LIMIT, NP_TOO_MANY_NODES, limit);
    }
}

neap_value *np_node_append(np_node *node, size_t result_count)
{
    neap_graph *graph = node->graph;
    np_graph_check_room(graph, 1);
    neap_value *values = NP_NEW(&graph->region, neap_value, result_count);
    const neap_value **items = NP_NEW(&graph->region, const neap_value *, result_count);
    for (size_t i = 0; i < result_count; i++) {
        values[i] = (neap_value){
            .node = node, .result = i, .index = graph->value_count++, .certainty = NP_UNKNOWN};
        items[i] = &values[i];
    }
    node->results = (neap_values){items, result_count};
    NP_PUSH(&graph->region, &graph->nodes, node);
    return values;
}

void np_graph_check_value(neap_graph *graph, const neap_value *value)
{
    if (!value || value->node->graph != graph) {
        np_raise(&graph->trap, NEAP_ERROR_ARGUMENT, "%s",
                 value ? "a value belongs to another graph" : "a value is NULL");
    }
}

static void visit_argument(const neap_arg *arg, void (*visit)(void *user, const neap_value *value),
                           void *user)
{
    if (arg->kind == NEAP_ARG_VALUE) {
        visit(user, arg->as.value);
    }
    for (size_t i = 0; arg->kind == NEAP_ARG_LIST && i < arg->as.list.count; i++) {
        visit_argument(&arg->as.list.items[i], visit, user);
    }
}

void np_node_visit(const np_node *node, void (*visit)(void *user, const neap_value *value),
                   void *user)
{
    for (size_t at = 0; node->kind == NP_NODE_OPERATION && node->op->parameters[at].name; at++) {
        visit_argument(&node->args[at], visit, user);
    }
}

static const neap_value *append_constant(neap_graph *graph, neap_tensor *tensor, bool is_literal)
{
    np_node *node = np_node_create(graph, NP_NODE_CONSTANT, "constant");
    np_tensor_identify(&graph->trap, graph->context, tensor);
    node->tensor = tensor;
    node->is_literal = is_literal;
    np_builder b = np_graph_builder(graph, &node->origin);
    neap_value *value = np_node_append(node, 1);
    value->certainty = NP_CERTAIN;
    value->type = is_literal && tensor->spec.type == NEAP_F64 ? NEAP_F32 : tensor->spec.type;
    value->shape = np_shape_of(&b, tensor->spec.rank, tensor->spec.shape);
    return value;
}

const neap_value *np_graph_keep_constant(neap_graph *graph, const neap_arg *contents)
{
    if (contents->kind == NEAP_ARG_TENSOR && contents->as.tensor) {
        neap_tensor *copy = np_tensor_freeze(&graph->region, graph->context, contents->as.tensor);
        return append_constant(graph, copy, false);
    }
    neap_spec spec;
    const char *problem = np_literal_spec(contents, &spec);
    if (problem) {
        np_raise(&graph->trap, NEAP_ERROR_ARGUMENT, "%s cannot be a constant: %s",
                 np_arg_text(contents), problem);
    }
    neap_tensor *exact = np_tensor_in(&graph->region, &spec);
    np_literal_store(contents, spec.type, exact->data);
    return append_constant(graph, exact, true);
}

typedef struct constant_edit {
    neap_graph *graph;
    const neap_arg *contents; /* or NULL, to share the tensor */
    neap_tensor *tensor;
    bool is_literal;
    const neap_value **value;
} constant_edit;

static void add_constant(void *argument)
{
    constant_edit *edit = argument;
    neap_graph *graph = edit->graph;
    *edit->value = edit->contents
                       ? np_graph_keep_constant(graph, edit->contents)
                       : append_constant(graph, np_tensor_hold(&graph->region, edit->tensor),
                                         edit->is_literal);
}

neap_status neap_graph_constant(neap_graph *graph, const neap_arg *contents, const neap_site *site,
                                const neap_value **value, neap_error *error)
{
    constant_edit edit = {.graph = graph, .contents = contents, .value = value};
    return np_graph_edit(graph, site, add_constant, &edit, error);
}

neap_status np_graph_share(neap_graph *graph, neap_tensor *tensor, bool is_literal,
                           const neap_site *site, const neap_value **value, neap_error *error)
{
    constant_edit edit = {graph, NULL, tensor, is_literal, value};
    return np_graph_edit(graph, site, add_constant, &edit, error);
}

typedef struct text_edit {
    neap_graph *graph;
    const char *file, *name, *description;
} text_edit;

static void keep_texts(void *argument)
{
    text_edit *edit = argument;
    neap_graph *graph = edit->graph;
    if (edit->name) {
        graph->name = np_region_text(&graph->region, edit->name);
    }
    if (edit->description) {
        graph->description = np_region_text(&graph->region, edit->description);
    }
    if (edit->file) {
        const char *file = np_graph_keep_text(graph, edit->file);
        for (size_t i = 0; i < graph->files.count; i++) {
            if (graph->files.items[i] == file) {
                return;
            }
        }
        NP_PUSH(&graph->region, &graph->files, file);
    }
}

neap_status np_graph_note_file(neap_graph *graph, const char *path, neap_error *error)
{
    return np_graph_edit(graph, NULL, keep_texts, &(text_edit){graph, .file = path}, error);
}

neap_status np_graph_set_title(neap_graph *graph, const char *name, const char *description,
                               neap_error *error)
{
    return np_graph_edit(graph, NULL, keep_texts, &(text_edit){graph, NULL, name, description},
                         error);
}

const char *neap_graph_file(const neap_graph *graph, size_t index)
{
    return index < graph->files.count ? graph->files.items[index] : NULL;
}

const char *neap_graph_name(const neap_graph *graph)
{
    return graph->name;
}

const char *neap_graph_description(const neap_graph *graph)
{
    return graph->description;
}
