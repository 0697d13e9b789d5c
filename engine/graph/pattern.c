/* What is known of a value before there is a plan, as the public API shows it. */
#include "graph/nodes.h"

#include <inttypes.h>
#include <string.h>

neap_pattern np_value_pattern(const neap_value *value)
{
    neap_graph *graph = value->node->graph;
    if (value->node->kind == NP_NODE_INPUT) {
        return graph->ports[NEAP_INPUTS].items[value->node->port]->pattern;
    }
    if (value->certainty == NP_UNKNOWN) {
        return (neap_pattern){.rank = NEAP_ANY_RANK};
    }
    np_builder b = np_graph_builder(graph, NULL);
    neap_pattern pattern = {value->certainty == NP_SHAPE_CERTAIN ? 0 : NEAP_TYPE_BIT(value->type),
                            value->shape.rank};
    for (int axis = 0; axis < pattern.rank; axis++) {
        np_dim size = value->shape.dims[axis];
        const char *text = np_dim_is_number(size) ? "?" : np_dim_text(&b, size);
        pattern.shape[axis].size = np_dim_is_number(size) ? size.code : NEAP_ANY_SIZE;
        pattern.shape[axis].name = strchr(text, '?') ? NULL : np_graph_keep_text(graph, text);
    }
    return pattern;
}

typedef struct description {
    const neap_value *value;
    neap_pattern *pattern;
} description;

static void describe(void *argument)
{
    description *wanted = argument;
    *wanted->pattern = np_value_pattern(wanted->value);
}

neap_status neap_value_describe(const neap_value *value, neap_pattern *pattern, neap_error *error)
{
    return np_graph_edit(value->node->graph, NULL, describe, &(description){value, pattern}, error);
}

char *neap_pattern_format(const neap_pattern *pattern, char *text, size_t capacity)
{
    np_text out = np_text_over(text, capacity);
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (pattern->types & NEAP_TYPE_BIT(type)) {
            np_text_print(&out, "%s%s", out.length ? "|" : "", neap_type_name(type));
        }
    }
    np_text_print(&out, "%s[%s", pattern->types ? "" : "?", pattern->rank < 0 ? "..." : "");
    for (int axis = 0; axis < pattern->rank && axis < NEAP_MAX_RANK; axis++) {
        const neap_dimension *size = &pattern->shape[axis];
        np_text_print(&out, "%s", axis ? ", " : "");
        if (size->name || size->size < 0) {
            np_text_print(&out, "%s", size->name ? size->name : "?");
        } else {
            np_text_print(&out, "%" PRId64, size->size);
        }
    }
    np_text_print(&out, "]");
    return text;
}
