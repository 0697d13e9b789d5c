/* Inlines the functions that a model defines for itself. */
#include "formats/onnx/model.h"

#include "graph/graph.h"
#include <string.h>

/* What a call expands to. Calls count as nodes too, since they may expand to nothing. */
typedef struct extent {
    size_t nodes, depth;
} extent;

typedef struct expansion {
    np_region *region;
    const np_onnx_model *model;
    const neap_limits *limits;
    np_table functions;
    extent *extents; /* by function; without a depth until it is measured */
    np_onnx_nodes nodes;
    size_t visited;
} expansion;

/* One call of a function. */
typedef struct scope {
    const np_onnx_node *call;
    const np_onnx_function *function;
    const char *prefix; /* keeps its values apart from those of other calls */
    np_table arguments;
} scope;

static const char *function_key(np_region *region, const char *domain, const char *name,
                                const char *overload)
{
    return np_region_print(region, "%s\n%s\n%s", domain, name, overload);
}

/* NULL if the node is no call. */
static const np_onnx_function *function_of(const expansion *e, const np_onnx_node *node)
{
    return e->functions.count == 0
               ? NULL
               : np_table_get_text(&e->functions, function_key(e->region, node->domain,
                                                               node->op_type, node->overload));
}

static void check_count(np_trap *trap, const neap_limits *limits, size_t nodes)
{
    if (nodes > limits->nodes || nodes > SIZE_MAX / 4) {
        np_raise(trap, NEAP_ERROR_LIMIT, NP_TOO_MANY_NODES, limits->nodes);
    }
}

/* Checks the limits before anything is expanded, and walks each function once for that. */
static extent measure(expansion *e, const np_onnx_nodes *nodes, size_t depth)
{
    extent all = {nodes->count, 0};
    for (size_t i = 0; i < nodes->count; i++) {
        const np_onnx_function *function = function_of(e, &nodes->items[i]);
        if (!function) {
            continue;
        }
        extent *call = &e->extents[function - e->model->functions.items];
        if (call->depth == 0 && depth < e->limits->graph_nesting) {
            *call = measure(e, &function->nodes, depth + 1);
            call->depth++;
        }
        if (call->depth == 0 || depth + call->depth > e->limits->graph_nesting) {
            np_raise(e->region->trap, NEAP_ERROR_LIMIT,
                     "the function '%s' calls itself, or " NP_TOO_DEEP_GRAPHS, function->name,
                     e->limits->graph_nesting);
        }
        all.nodes += call->nodes;
        all.depth = call->depth > all.depth ? call->depth : all.depth;
        check_count(e->region->trap, e->limits, all.nodes);
    }
    return all;
}

static int64_t version_of(const np_onnx_opsets *opsets, const char *domain, int64_t fallback)
{
    for (size_t i = 0; i < opsets->count; i++) {
        if (strcmp(opsets->items[i].domain, domain) == 0) {
            return opsets->items[i].version;
        }
    }
    return fallback;
}

static const char *outer_name(np_region *region, const scope *s, const char *name)
{
    const char *argument = name[0] ? np_table_get_text(&s->arguments, name) : "";
    return argument ? argument : np_region_print(region, "%s%s", s->prefix, name);
}

static np_onnx_names outer_names(np_region *region, const scope *s, const np_onnx_names *names)
{
    np_onnx_names outer = {NP_NEW(region, const char *, names->count), names->count, names->count};
    for (size_t i = 0; i < names->count; i++) {
        outer.items[i] = outer_name(region, s, names->items[i]);
    }
    return outer;
}

static np_onnx_attributes bound_attributes(np_region *region, const scope *s,
                                           const np_onnx_attributes *attributes)
{
    np_onnx_attributes bound = {0};
    for (size_t i = 0; i < attributes->count; i++) {
        const np_onnx_attribute *own = &attributes->items[i];
        const np_onnx_attribute *value = own;
        if (own->reference[0]) {
            value = np_onnx_find_attribute(&s->call->attributes, own->reference);
            value = value ? value : np_onnx_find_attribute(&s->function->defaults, own->reference);
        }
        if (value) {
            NP_PUSH(region, &bound,
                    (np_onnx_attribute){own->name, "", value->kind, value->message});
        }
    }
    return bound;
}

static void add_node(expansion *e, np_onnx_node node);

static void add_alias(expansion *e, const np_onnx_node *call, const char *from, const char *to)
{
    const char **names = NP_NEW(e->region, const char *, 2);
    names[0] = from;
    names[1] = to;
    int64_t opset = version_of(&e->model->opsets, "", NP_ONNX_LAST_OPSET);
    NP_PUSH(
        e->region, &e->nodes,
        (np_onnx_node){call->name, "Identity", "", "", opset, {names, 1, 1}, {names + 1, 1, 1}});
}

static void add_call(expansion *e, const np_onnx_node *call, const np_onnx_function *function)
{
    np_region *region = e->region;
    if (call->inputs.count > function->inputs.count ||
        call->outputs.count > function->outputs.count) {
        np_raise(region->trap, NEAP_ERROR_FORMAT,
                 "node '%s' has more inputs or outputs than its function '%s'", call->name,
                 function->name);
    }
    scope s = {call, function, np_region_print(region, "%.64s#%zu/", function->name, e->visited)};
    for (size_t i = 0; i < function->inputs.count; i++) {
        const char *argument = i < call->inputs.count ? call->inputs.items[i] : "";
        *np_table_place_text(&s.arguments, region, function->inputs.items[i]) = (void *)argument;
    }
    for (size_t i = 0; i < function->nodes.count; i++) {
        np_onnx_node node = function->nodes.items[i];
        node.name = np_region_print(region, "%.128s/%.128s", call->name, node.name);
        node.opset = version_of(&function->opsets, node.domain,
                                version_of(&e->model->opsets, node.domain, 0));
        node.inputs = outer_names(region, &s, &node.inputs);
        node.outputs = outer_names(region, &s, &node.outputs);
        node.attributes = bound_attributes(region, &s, &node.attributes);
        add_node(e, node);
    }
    for (size_t i = 0; i < call->outputs.count; i++) {
        add_alias(e, call, outer_name(region, &s, function->outputs.items[i]),
                  call->outputs.items[i]);
    }
}

static void add_node(expansion *e, np_onnx_node node)
{
    const np_onnx_function *function = function_of(e, &node);
    e->visited++;
    if (function) {
        add_call(e, &node, function);
    } else {
        NP_PUSH(e->region, &e->nodes, node);
    }
}

void np_onnx_count_nodes(np_wire file, const neap_limits *limits)
{
    enum { GRAPH = 7, NODE = 1 };
    size_t nodes = 0;
    for (np_wire_field part; np_wire_next(&file, &part);) {
        if (part.number == GRAPH) {
            np_wire graph = np_wire_bytes(&part);
            for (np_wire_field field; np_wire_next(&graph, &field);) {
                check_count(file.region->trap, limits, nodes += field.number == NODE);
            }
        }
    }
}

void np_onnx_expand(np_region *region, np_onnx_model *model, const neap_limits *limits)
{
    expansion e = {region, model, limits};
    for (size_t i = 0; i < model->functions.count; i++) {
        np_onnx_function *function = &model->functions.items[i];
        const char *key =
            function_key(region, function->domain, function->name, function->overload);
        *np_table_place_text(&e.functions, region, key) = function;
    }
    e.extents = NP_NEW(region, extent, model->functions.count);
    e.nodes.capacity = measure(&e, &model->nodes, 0).nodes;
    e.nodes.items = NP_NEW(region, np_onnx_node, e.nodes.capacity);
    for (size_t i = 0; i < model->nodes.count; i++) {
        np_onnx_node node = model->nodes.items[i];
        node.opset = version_of(&model->opsets, node.domain, 0);
        add_node(&e, node);
    }
    model->nodes = e.nodes;
}
