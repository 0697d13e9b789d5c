#include "ops/expansion.h"

const char *np_expansion_title(const np_expansion *e)
{
    const char *file = neap_graph_file(e->other, 0);
    return file ? file : e->other->name[0] ? e->other->name : "the graph";
}

neap_site np_site_of_call(const np_expansion *e, const char *name)
{
    neap_site site = e->site;
    if (name) {
        site.node =
            site.node ? np_region_print(&e->graph->scratch, "%s/%s", site.node, name) : name;
    }
    return site;
}

neap_site np_site_of_copy(const np_expansion *e, const np_node *node)
{
    neap_site own = node->origin.site;
    neap_site site = np_site_of_call(e, own.node);
    return own.file || own.line ? (neap_site){own.file, own.line, own.column, site.node} : site;
}

static const neap_value *add(const np_expansion *e, const char *operation, const neap_arg *args,
                             size_t count, const neap_site *site)
{
    np_trap *trap = &e->graph->trap;
    neap_values results = {0};
    np_check(trap, neap_graph_add(e->graph, operation, args, count, site, &results, trap->error));
    return results.items[0];
}

const neap_value *np_expansion_share(const np_expansion *e, neap_tensor *tensor, bool is_literal,
                                     const neap_site *site)
{
    np_trap *trap = &e->graph->trap;
    const neap_value *value = NULL;
    np_check(trap, np_graph_share(e->graph, tensor, is_literal, site, &value, trap->error));
    return value;
}

const neap_value *np_copy_constant(const np_expansion *e, const np_node *node)
{
    neap_tensor *tensor = node->tensor;
    if (e->other->context != e->graph->context) {
        tensor = np_tensor_in(&e->graph->scratch, &node->tensor->spec);
        neap_tensor_copy_out(node->tensor, tensor->data);
    }
    neap_site site = np_site_of_copy(e, node);
    return np_expansion_share(e, tensor, node->is_literal, &site);
}

const neap_value *np_copy_of(const np_expansion *e, const neap_value *value)
{
    const np_node *node = value->node;
    if (!e->copies[value->index] && node->kind == NP_NODE_DIMENSION) {
        neap_site site = np_site_of_call(e, node->name);
        const neap_value *input = e->other->ports[NEAP_INPUTS].items[node->port]->value;
        neap_arg args[] = {neap_arg_value(e->copies[input->index]),
                           neap_arg_text(np_region_print(&e->graph->scratch, "%d", node->axis))};
        args[0] = neap_arg_value(add(e, "shape_of", args, 1, &site));
        e->copies[value->index] = add(e, "slice", args, 2, &site);
    }
    return e->copies[value->index];
}

const neap_value *np_expect_port(const np_expansion *e, const neap_value *value,
                                 const neap_port *port, const neap_arg *sizes)
{
    const neap_pattern *pattern = &port->pattern;
    neap_arg types[NEAP_F64];
    size_t type_count = 0;
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (pattern->types & NEAP_TYPE_BIT(type)) {
            types[type_count++] = neap_arg_text(neap_type_name(type));
        }
    }
    neap_arg args[3] = {neap_arg_value(value)};
    if (type_count > 0) {
        args[1] = neap_arg_list(types, type_count);
    }
    if (sizes && pattern->rank != NEAP_ANY_RANK) {
        args[2] = neap_arg_list(sizes, (size_t)pattern->rank);
    }
    neap_site site = np_site_of_call(e, port->name);
    return args[1].kind || args[2].kind ? add(e, "expect", args, 3, &site) : value;
}
