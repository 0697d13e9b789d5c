/* Writes the sections of a graph. */
#include "formats/yaml/writer.h"

#include "formats/yaml/spelling.h"
#include <math.h>
#include <string.h>

static void write_title(np_text *out, const char *key, const char *text)
{
    if (text[0]) {
        np_text_print(out, "%s: ", key);
        np_spell_scalar(out, text, false);
        np_text_print(out, "\n");
    }
}

static void write_types(np_text *out, unsigned types)
{
    bool is_list = (types & (types - 1)) != 0;
    const char *separator = is_list ? "type: [" : "type: ";
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (types & NEAP_TYPE_BIT(type)) {
            np_text_print(out, "%s%s", separator, neap_type_name(type));
            separator = ", ";
        }
    }
    np_text_print(out, "%s", is_list ? "]" : "");
}

static void write_shape(np_text *out, const neap_pattern *pattern)
{
    np_text_print(out, "shape: [");
    for (int axis = 0; axis < pattern->rank; axis++) {
        const neap_dimension *size = &pattern->shape[axis];
        np_text_print(out, "%s", axis ? ", " : "");
        if (size->name) {
            np_text name = {.region = out->region};
            np_spell_name(&name, size->name);
            np_spell_scalar(out, name.chars, true);
        } else {
            np_text_print(out, "%lld", (long long)size->size);
        }
    }
    np_text_print(out, "]");
}

static void write_input(np_yaml_writer *w, const np_node *node)
{
    const neap_pattern *pattern = &w->graph->ports[NEAP_INPUTS].items[node->port]->pattern;
    np_text_print(&w->text, "{");
    write_types(&w->text, pattern->types);
    if (pattern->rank != NEAP_ANY_RANK) {
        np_text_print(&w->text, "%s", pattern->types ? ", " : "");
        write_shape(&w->text, pattern);
    }
    np_text_print(&w->text, "}");
}

/* A tensor that several nodes share is stored once. */
static const char *store_tensor(np_yaml_writer *w, const np_node *node)
{
    while (w->outer) {
        w = w->outer;
    }
    char *key = np_table_get(&w->tensor_keys, &node->tensor, sizeof node->tensor);
    if (!key) {
        key = np_region_print(w->region, "%s_%zu", node->origin.operation, w->tensors.count);
        *np_table_place(&w->tensor_keys, w->region, &node->tensor, sizeof node->tensor) = key;
        NP_PUSH(w->region, &w->tensors, (neap_named_tensor){key, node->tensor});
    }
    return key;
}

/* Opens the mapping of a param, constant or state, and leaves it open. */
static void write_contents(np_yaml_writer *w, const np_node *node, const char *key)
{
    const neap_tensor *tensor = node->tensor;
    bool is_large = tensor->count > NP_YAML_MOST_ELEMENTS;
    if (is_large) {
        np_text_print(&w->text, "{file: *" NP_YAML_TENSORS ", key: %s", store_tensor(w, node));
    } else if (tensor->count == 0) {
        np_text_print(&w->text, "{%s: []", key);
    } else {
        np_text_print(&w->text, "{%s: ", key);
        np_spell_elements(&w->text, tensor);
    }
    np_text_print(&w->text, ", type: %s", neap_type_name(tensor->spec.type));
    if (node->dimensions) {
        np_text_print(&w->text, ", ");
        write_shape(&w->text, &w->graph->ports[NEAP_STATES].items[node->port]->pattern);
    } else if (is_large || tensor->count == 0) {
        neap_pattern pattern = {.rank = tensor->spec.rank};
        for (int axis = 0; axis < pattern.rank; axis++) {
            pattern.shape[axis].size = tensor->spec.shape[axis];
        }
        np_text_print(&w->text, ", ");
        write_shape(&w->text, &pattern);
    }
}

static void write_limit(np_text *out, const char *key, double limit, double open)
{
    if (limit != open) {
        np_text_print(out, ", %s: ", key);
        np_spell_float(out, limit, NEAP_F64);
    }
}

static void write_param(np_yaml_writer *w, const np_node *node)
{
    const neap_port *port = w->graph->ports[NEAP_PARAMS].items[node->port];
    write_contents(w, node, "default");
    write_limit(&w->text, "min", port->min, -INFINITY);
    write_limit(&w->text, "max", port->max, INFINITY);
    if (port->description[0]) {
        np_text_print(&w->text, ", description: ");
        np_spell_scalar(&w->text, port->description, true);
    }
    np_text_print(&w->text, "}");
}

static void write_constant(np_yaml_writer *w, const np_node *node)
{
    if (np_yaml_is_bare_literal(node)) {
        np_spell_elements(&w->text, node->tensor);
        return;
    }
    write_contents(w, node, "value");
    np_text_print(&w->text, node->is_literal ? ", literal: true}" : "}");
}

static void write_state(np_yaml_writer *w, const np_node *node)
{
    const neap_port *port = w->graph->ports[NEAP_STATES].items[node->port];
    write_contents(w, node, "init");
    np_text_print(&w->text, ", next: ");
    np_spell_scalar(&w->text, np_yaml_output_text(w, port->next ? port->next : port->value), true);
    np_text_print(&w->text, "}");
}

static void write_inner_graph(np_yaml_writer *w, const neap_graph *graph)
{
    size_t count = w->graph_names.count;
    void **name = np_table_place(&w->graph_names, w->region, &graph, sizeof graph);
    if (*name) {
        return;
    }
    *name = np_region_print(w->region, "inner_graph_%zu", count + 1);
    np_text_print(&w->text, "%s  %s:\n", count == 0 ? "graphs:\n" : "", (const char *)*name);
    np_yaml_writer inner = {graph, w->region, .text = {.region = w->region}, .outer = w};
    np_yaml_write(&inner);
    for (const char *line = inner.text.chars; *line;) {
        size_t length = strcspn(line, "\n") + 1;
        np_text_print(&w->text, "    ");
        np_text_add(&w->text, line, length);
        line += length;
    }
}

/* Those that are attributes. Called ones have become nodes. */
static void write_inner_graphs(np_yaml_writer *w)
{
    for (size_t i = 0; i < w->graph->nodes.count; i++) {
        const np_node *node = w->graph->nodes.items[i];
        for (size_t k = 0; node->op && node->op->parameters[k].name; k++) {
            if (node->args[k].kind == NEAP_ARG_GRAPH) {
                write_inner_graph(w, node->args[k].as.graph);
            }
        }
    }
}

static void write_operation(np_yaml_writer *w, const np_node *node)
{
    np_text expression = {.region = w->region};
    np_yaml_write_call(w, &expression, node);
    np_spell_scalar(&w->text, expression.chars, false);
}

static void write_section(np_yaml_writer *w, const char *heading, np_node_kind kind,
                          void (*write)(np_yaml_writer *w, const np_node *node))
{
    for (size_t i = 0; i < w->graph->nodes.count; i++) {
        const np_node *node = w->graph->nodes.items[i];
        const char *name = np_yaml_node_name(w, node);
        if (node->kind == kind && name) {
            np_text_print(&w->text, "%s", heading);
            heading = "";
            np_spell_key(&w->text, name);
            write(w, node);
            np_text_print(&w->text, "\n");
        }
    }
}

void np_yaml_write(np_yaml_writer *writer)
{
    np_text *out = &writer->text;
    np_yaml_name_nodes(writer);
    write_title(out, "name", writer->graph->name);
    write_title(out, "description", writer->graph->description);
    write_section(writer, "inputs:\n", NP_NODE_INPUT, write_input);
    write_section(writer, "params:\n", NP_NODE_PARAM, write_param);
    write_section(writer, "constants:\n", NP_NODE_CONSTANT, write_constant);
    write_section(writer, "state:\n", NP_NODE_STATE, write_state);
    write_inner_graphs(writer);
    write_section(writer, "nodes:\n", NP_NODE_OPERATION, write_operation);
    const np_port_list *outputs = &writer->graph->ports[NEAP_OUTPUTS];
    np_text_print(out, outputs->count > 0 ? "outputs:\n" : "outputs: {}\n");
    for (size_t i = 0; i < outputs->count; i++) {
        np_spell_key(out, outputs->items[i]->name);
        np_spell_scalar(out, np_yaml_output_text(writer, outputs->items[i]->value), false);
        np_text_print(out, "\n");
    }
    np_yaml_write_silence(writer);
}
