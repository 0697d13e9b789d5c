/* Shows a random graph as one expression per node. */
#include "support/graph_case.h"

static void print_arg(neap_arg arg)
{
    if (arg.kind == NEAP_ARG_LIST) {
        print_error("[");
        for (size_t i = 0; i < arg.as.list.count; i++) {
            print_error("%s", i > 0 ? ", " : "");
            print_arg(arg.as.list.items[i]);
        }
        print_error("]");
    } else if (arg.kind == NEAP_ARG_TEXT) {
        print_error("%s", arg.as.text);
    } else if (arg.kind == NEAP_ARG_FLOAT) {
        print_error("%g", arg.as.number);
    } else if (arg.kind == NEAP_ARG_BOOL) {
        print_error("%s", arg.as.boolean ? "true" : "false");
    } else {
        print_error("%lld", (long long)arg.as.integer);
    }
}

static void print_node(const graph_case *c, const case_node *node)
{
    print_error("  n%d: %s(", (int)(node - c->nodes), node->operation);
    for (int i = 0; i < node->operand_count; i++) {
        print_error("%sn%d", i > 0 ? ", " : "", (int)(node->operands[i] - c->nodes));
    }
    for (int i = 0; i < node->attribute_count; i++) {
        if (node->attributes[i].name) {
            print_error(", %s=", node->attributes[i].name);
        }
        print_arg(node->attributes[i]);
    }
    char spec[NEAP_SPEC_TEXT];
    print_error(")  # %s", neap_spec_format(&node->spec, spec, sizeof spec));
    if (node->kind == NODE_INPUT && node->axes) {
        print_error(", named axes %#x", node->axes);
    }
    if (node->result > 0) {
        print_error(", result %d", node->result);
    }
    print_error("%s\n", node->is_output ? ", output" : "");
}

void print_graph_case(const graph_case *c)
{
    print_error("The graph of seed %llu:\n", (unsigned long long)c->seed);
    for (int i = 0; i < c->count; i++) {
        print_node(c, &c->nodes[i]);
    }
}
