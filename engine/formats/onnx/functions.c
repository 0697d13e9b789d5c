/* Inlines the functions that a model defines for itself. */
#include "formats/onnx/model.h"

#include "base/table.h"
#include <string.h>

typedef struct expansion {
    np_region *region;
    const np_onnx_model *model;
    const neap_limits *limits;
    np_table functions;
    np_onnx_nodes nodes;
    size_t visited; /* calls count too, since they may expand to nothing */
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

static void add_node(expansion *e, np_onnx_node node, size_t depth);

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

static void add_call(expansion *e, const np_onnx_node *call, const np_onnx_function *function,
                     size_t depth)
{
    np_region *region = e->region;
    if (depth >= e->limits->graph_nesting) {
        np_raise(region->trap, NEAP_ERROR_LIMIT,
                 "the function '%s' calls itself, or passes the graph_nesting limit of %zu",
                 function->name, e->limits->graph_nesting);
    }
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
        add_node(e, node, depth + 1);
    }
    for (size_t i = 0; i < call->outputs.count; i++) {
        add_alias(e, call, outer_name(region, &s, function->outputs.items[i]),
                  call->outputs.items[i]);
    }
}

static void add_node(expansion *e, np_onnx_node node, size_t depth)
{
    if (++e->visited > e->limits->nodes) {
        np_raise(e->region->trap, NEAP_ERROR_LIMIT, "the model passes the limit of %zu nodes",
                 e->limits->nodes);
    }
    const np_onnx_function *function =
        e->functions.count == 0
            ? NULL
            : np_table_get_text(&e->functions,
                                function_key(e->region, node.domain, node.op_type, node.overload));
    if (function) {
        add_call(e, &node, function, depth);
    } else {
        NP_PUSH(e->region, &e->nodes, node);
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
    e.nodes.capacity = model->nodes.count;
    e.nodes.items = NP_NEW(region, np_onnx_node, e.nodes.capacity);
    for (size_t i = 0; i < model->nodes.count; i++) {
        np_onnx_node node = model->nodes.items[i];
        node.opset = version_of(&model->opsets, node.domain, 0);
        add_node(&e, node, 0);
    }
    model->nodes = e.nodes;
}
