#include "graph/label.h"

#include "base/error.h"
#include "base/text.h"
#include "graph/nodes.h"

#include <string.h>

typedef struct label_edit {
    neap_graph *graph;
    np_label label;
} label_edit;

static void add_label(void *argument)
{
    const label_edit *edit = argument;
    neap_graph *graph = edit->graph;
    np_graph_check_value(graph, edit->label.value);
    NP_PUSH(&graph->region, &graph->labels,
            (np_label){np_region_text(&graph->region, edit->label.name), edit->label.value});
}

neap_status neap_graph_label(neap_graph *graph, const char *name, const neap_value *value,
                             neap_error *error)
{
    if (!graph || !name || !name[0]) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a label needs a graph and a name");
    }
    return np_graph_edit(graph, NULL, add_label, &(label_edit){graph, {name, value}}, error);
}

static const char *name_of(const np_node *node)
{
    return node->name ? node->name : node->origin.site.node;
}

/* A front end gives one name to all the nodes of an expression, and the last is its value. */
static const np_node *last_named(const neap_graph *graph, const char *name)
{
    const np_node *declared = np_table_get_text(&graph->names, name);
    if (declared && declared->graph) {
        return declared;
    }
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const char *own = name_of(graph->nodes.items[i]);
        if (own && strcmp(own, name) == 0) {
            return graph->nodes.items[i];
        }
    }
    return NULL;
}

static const char *result_names(const np_node *node)
{
    const char *names = node->op ? node->op->about.results : NULL;
    return names && names[0] != '*' ? names : NULL;
}

static _Noreturn void fail_result(np_trap *trap, const np_node *node, const char *name)
{
    const char *names = result_names(node);
    size_t count = node->results.count;
    trap->site = &node->origin.site;
    if (count == 1) {
        np_raise(trap, NEAP_ERROR_NAME, "cannot tap '%.200s': the node has just one result", name);
    }
    np_raise(trap, NEAP_ERROR_NAME,
             "cannot tap '%.200s': the node has %zu results%s%s%s; pick one, as in '%.200s.%.*s'",
             name, count, names ? " (" : "", names ? names : "", names ? ")" : "", name_of(node),
             names ? (int)strcspn(names, "|") : 1, names ? names : "0");
}

static const neap_value *pick_result(np_trap *trap, const np_node *node, const char *name,
                                     const char *result)
{
    const char *names = result_names(node);
    int64_t at = names ? np_word_index(names, result) : -1;
    size_t length = strlen(result);
    if (at < 0 && np_parse_int(result, length, &at) != length) {
        at = -1;
    }
    if (at < 0 || (uint64_t)at >= node->results.count) {
        fail_result(trap, node, name);
    }
    return node->results.items[at];
}

static _Noreturn void fail_unknown(np_trap *trap, const neap_graph *graph, const char *name)
{
    np_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < graph->labels.count; i++) {
        const np_label *label = &graph->labels.items[i];
        np_suggest(&suggestion, label->value->node->graph ? label->name : NULL);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        np_suggest(&suggestion, name_of(graph->nodes.items[i]));
    }
    neap_site site = {.file = neap_graph_file(graph, 0)};
    trap->site = &site;
    np_raise(trap, NEAP_ERROR_NAME, "cannot tap '%.200s': no value has that name%s", name,
             suggestion.text);
}

const neap_value *np_graph_find_value(const neap_graph *graph, const char *name, np_region *region)
{
    for (size_t i = graph->labels.count; i-- > 0;) {
        const np_label *label = &graph->labels.items[i];
        if (label->value->node->graph && strcmp(label->name, name) == 0) {
            return label->value;
        }
    }
    const np_node *node = last_named(graph, name);
    if (node && node->results.count != 1) {
        fail_result(region->trap, node, name);
    }
    if (node) {
        return node->results.items[0];
    }
    const char *dot = strrchr(name, '.');
    node = dot ? last_named(graph, np_region_substring(region, name, (size_t)(dot - name))) : NULL;
    if (!node) {
        fail_unknown(region->trap, graph, name);
    }
    return pick_result(region->trap, node, name, dot + 1);
}
