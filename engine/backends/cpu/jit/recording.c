#include "backends/cpu/jit/recording.h"

/* The truth table of A ? B : C. */
#define CHOOSE_BITS 0xCA

static int placed(np_jit_graph *g, np_recorded value)
{
    return value.node == NP_UNPLACED ? np_jit_splat(g, value.bits) : value.node;
}

/* Makes a node of `count` operands, whose first one is left out if that is all there is. */
static np_recorded record(np_jit_node node, const np_recorded *operands, int count)
{
    np_jit_graph *g = operands[0].graph;
    for (int k = 1; k < count; k++) {
        g = g ? g : operands[k].graph;
    }
    int first = count == 1 && np_x86_encodings[node.op].form != NP_FORM_OUT;
    for (int k = 0; k < count; k++) {
        node.operands[first + k] = placed(g, operands[k]);
    }
    return (np_recorded){g, np_jit_add_node(g, &node)};
}

np_recorded np_record_one(np_x86_op op, np_recorded a, int immediate)
{
    return record((np_jit_node){op, .immediate = immediate}, &a, 1);
}

np_recorded np_record_two(np_x86_op op, np_recorded a, np_recorded b)
{
    return record((np_jit_node){op}, (np_recorded[]){a, b}, 2);
}

np_recorded np_record_fused(np_x86_op op, np_recorded a, np_recorded b, np_recorded c)
{
    return record((np_jit_node){op}, (np_recorded[]){a, b, c}, 3);
}

np_recorded np_record_compare(np_x86_op op, np_recorded a, np_recorded b, int predicate)
{
    bool wide = np_jit_is_wide(a.graph ? a.graph : b.graph);
    if (wide) {
        op = op == NP_X86_F32_COMPARE ? NP_X86_MASK_F32_COMPARE
             : op == NP_X86_I32_EQUAL ? NP_X86_MASK_I32_EQUAL
                                      : NP_X86_MASK_I32_GREATER;
    }
    np_recorded mask = record((np_jit_node){op, .immediate = predicate}, (np_recorded[]){a, b}, 2);
    if (wide) {
        mask.node = NP_NODE(mask.graph, NP_X86_MASK_TO_LANES, .masked = true);
    }
    return mask;
}

bool np_jit_is_splat(const np_jit_graph *g, int node, int32_t *bits)
{
    if (g->nodes.items[node].op != NP_X86_CONSTANT) {
        return false;
    }
    const int32_t *lanes = g->pool.items + g->nodes.items[node].offset / 4;
    for (int i = 1; i < g->lanes; i++) {
        if (lanes[i] != lanes[0]) {
            return false;
        }
    }
    *bits = lanes[0];
    return true;
}

static bool is_zero(const np_jit_graph *g, int node)
{
    int32_t bits = 0;
    return np_jit_is_splat(g, node, &bits) && bits == 0;
}

/* Mask registers are never kept, so a comparison is made again just before the blend. */
static int select_wide(np_jit_graph *g, int mask, int if_set, int if_clear)
{
    const np_jit_node *nodes = g->nodes.items;
    bool as_often =
        nodes[mask].level >= nodes[if_set].level && nodes[mask].level >= nodes[if_clear].level;
    if (nodes[mask].op != NP_X86_MASK_TO_LANES || !as_often) {
        return NP_NODE(g, NP_X86_LOGIC, {if_set, if_clear, mask}, CHOOSE_BITS);
    }
    np_jit_node comparison = nodes[mask - 1];
    np_jit_add_node(g, &comparison);
    return NP_NODE(g, NP_X86_BLEND_BY_MASK, {if_clear, if_set}, .masked = true);
}

np_recorded np_record_select(np_recorded mask, np_recorded if_set, np_recorded if_clear)
{
    np_jit_graph *g = mask.graph;
    int set = placed(g, if_set);
    int clear = placed(g, if_clear);
    if (np_jit_is_wide(g)) {
        mask.node = select_wide(g, mask.node, set, clear);
    } else if (is_zero(g, clear)) {
        mask.node = NP_NODE(g, NP_X86_F32_AND, {mask.node, set});
    } else if (is_zero(g, set)) {
        mask.node = NP_NODE(g, NP_X86_F32_NOT_AND, {mask.node, clear});
    } else {
        mask.node = NP_NODE(g, NP_X86_BLEND_BY_SIGN, {clear, set, mask.node});
    }
    return mask;
}
