/* narrow_type: follows the range of each integer value, to tell which arithmetic can wrap. */
#include "advice/ordered.h"

#include <inttypes.h>
#include <math.h>

typedef struct range {
    double low, high;
    bool has_wrapped; /* here or earlier, which one advisory is enough for */
} range;

typedef struct analysis {
    np_adviser *a;
    range *ranges; /* by value */
    const int64_t *bare_uses;
    const np_node *node;
    np_operand_list operands;
} analysis;

static bool shifts_right(const np_node *node)
{
    const neap_arg *direction = &node->args[2];
    return direction->kind == NEAP_ARG_TEXT && np_same_word(direction->as.text, "right");
}

static bool may_wrap(const np_node *node)
{
    return np_node_is(node, "add|sub|mul|neg|pow|add_n|matmul|gemm|dot") ||
           (np_node_is(node, "bit_shift") && !shifts_right(node));
}

static bool is_narrow(neap_type type)
{
    return type >= NEAP_U8 && type <= NEAP_I16;
}

static range all_of(neap_type type)
{
    return type && !neap_type_is_float(type)
               ? (range){(double)np_type_lowest(type), (double)np_type_highest(type)}
               : (range){-INFINITY, INFINITY};
}

static double lesser(double x, double y)
{
    return x < y ? x : y;
}

static double greater(double x, double y)
{
    return x > y ? x : y;
}

static range hull(range x, range y)
{
    return (range){lesser(x.low, y.low), greater(x.high, y.high)};
}

static range product(range x, range y)
{
    range by_low = {lesser(x.low * y.low, x.low * y.high), greater(x.low * y.low, x.low * y.high)};
    return hull(by_low, (range){lesser(x.high * y.low, x.high * y.high),
                                greater(x.high * y.low, x.high * y.high)});
}

static range argument(const analysis *n, const neap_arg *arg)
{
    if (arg->kind == NEAP_ARG_LIST && arg->as.list.count > 0) {
        range all = argument(n, arg->as.list.items);
        for (size_t i = 1; i < arg->as.list.count; i++) {
            all = hull(all, argument(n, &arg->as.list.items[i]));
        }
        return all;
    }
    if (arg->kind == NEAP_ARG_INT || arg->kind == NEAP_ARG_FLOAT) {
        double number = arg->kind == NEAP_ARG_INT ? (double)arg->as.integer : arg->as.number;
        return (range){number, number};
    }
    return arg->kind == NEAP_ARG_VALUE
               ? n->ranges[arg->as.value->index]
               : all_of(arg->kind == NEAP_ARG_BOOL ? NEAP_BOOL : NEAP_NO_TYPE);
}

static range operand(const analysis *n, size_t position)
{
    return position < n->operands.count ? argument(n, n->operands.args[position])
                                        : all_of(NEAP_NO_TYPE);
}

static range difference(const analysis *n)
{
    range x = operand(n, 0), y = operand(n, 1);
    bool ordered = y.low >= 0 && (n->bare_uses[n->node->results.items[0]->index] == 0 ||
                                  np_is_ordered(n->a, n->operands.items[0], n->operands.items[1]));
    return (range){ordered ? 0 : x.low - y.high, x.high - y.low};
}

static range power(range x, range exponent)
{
    enum { ALWAYS_TOO_MANY = 17 };
    range all = {1, 1}, latest = {1, 1};
    for (int i = 1; i <= exponent.high && i <= ALWAYS_TOO_MANY; i++) {
        latest = product(latest, x);
        all = hull(all, latest);
    }
    return hull(all, (range){0, 0});
}

static range inner_product(const analysis *n)
{
    const neap_spec *x = &n->a->values[n->operands.items[0]->index].spec;
    double terms = x->rank ? (double)x->shape[x->rank - 1] : 1;
    return product(product(operand(n, 0), operand(n, 1)), (range){terms, terms});
}

/* What the result would be in a type without limits. */
static range exact_arithmetic(const analysis *n)
{
    range x = operand(n, 0);
    if (np_node_is(n->node, "add|add_n")) {
        for (size_t i = 1; i < n->operands.count; i++) {
            x = (range){x.low + operand(n, i).low, x.high + operand(n, i).high};
        }
        return x;
    }
    if (np_node_is(n->node, "neg")) {
        return (range){-x.high, -x.low};
    }
    if (np_node_is(n->node, "bit_shift")) {
        return product(x, power((range){2, 2}, operand(n, 1)));
    }
    if (np_node_is(n->node, "mul|pow")) {
        return (np_node_is(n->node, "mul") ? product : power)(x, operand(n, 1));
    }
    return np_node_is(n->node, "sub") ? difference(n) : inner_product(n);
}

static range whole_part(range x)
{
    return (range){fabs(x.low) < 0x1p52 ? (double)(int64_t)x.low - (x.low < 0) : x.low,
                   fabs(x.high) < 0x1p52 ? (double)(int64_t)x.high : x.high};
}

static range bounded_pair(const analysis *n, range unknown)
{
    range x = operand(n, 0), y = operand(n, 1);
    if (np_node_is(n->node, "min|max")) {
        double (*pick)(double, double) = np_node_is(n->node, "min") ? lesser : greater;
        return (range){pick(x.low, y.low), pick(x.high, y.high)};
    }
    if (np_node_is(n->node, "bitwise_and")) {
        return x.low >= 0 || y.low >= 0
                   ? (range){0, lesser(x.low >= 0 ? x.high : y.high, y.low >= 0 ? y.high : x.high)}
                   : unknown;
    }
    if (np_node_is(n->node, "bitwise_or|bitwise_xor")) {
        return x.low >= 0 && y.low >= 0 ? (range){0, x.high + y.high} : unknown;
    }
    if (np_node_is(n->node, "bit_shift")) {
        double divisor = (double)(INT64_C(1) << (int)lesser(greater(y.low, 0), 62));
        return whole_part((range){lesser(x.low, 0) / divisor, greater(x.high, 0) / divisor});
    }
    if (np_node_is(n->node, "mod")) {
        return y.low >= 0 ? (range){x.low < 0 ? -y.high : 0, greater(y.high - 1, 0)} : unknown;
    }
    return y.low >= 1 ? whole_part(hull((range){0, 0}, (range){x.low / y.low, x.high / y.low}))
                      : unknown;
}

static range clipped(const analysis *n)
{
    range x = operand(n, 0);
    for (int at = 1; at <= 2; at++) {
        if (n->node->args[at].kind != NEAP_ARG_NONE) {
            range limit = argument(n, &n->node->args[at]);
            double (*pick)(double, double) = at == 1 ? greater : lesser;
            x = (range){pick(x.low, limit.low), pick(x.high, limit.high)};
        }
    }
    return x;
}

static range bounded(const analysis *n, range unknown)
{
    const np_node *node = n->node;
    if (np_node_is(
            node, "min|max|bitwise_and|bitwise_or|bitwise_xor|bit_shift|mod|floor_div|trunc_div")) {
        return bounded_pair(n, unknown);
    }
    if (np_node_is(node, "where|concat|stack|min_n|max_n")) {
        range all = operand(n, n->operands.count - 1);
        for (size_t i = np_node_is(node, "where"); i < n->operands.count; i++) {
            all = hull(all, operand(n, i));
        }
        return all;
    }
    if (np_node_is(node, "pad")) {
        return hull(operand(n, 0), n->operands.count > 1 ? operand(n, 1) : (range){0, 0});
    }
    if (np_node_is(node, "abs|relu")) {
        range x = operand(n, 0);
        return (range){0, greater(x.high, np_node_is(node, "abs") ? -x.low : 0)};
    }
    if (np_node_is(node, "cast|cast_like|identity|reshape|flatten|squeeze|unsqueeze|transpose|"
                         "expand|expect|slice|split|channels|tile|gather|gather_elements|"
                         "gather_nd|reduce_min|reduce_max|erode|dilate")) {
        return operand(n, 0);
    }
    return np_node_is(node, "clip") ? clipped(n) : unknown;
}

static range leaf_range(const analysis *n, range unknown)
{
    const np_node *node = n->node;
    if (node->kind == NP_NODE_PARAM) {
        const neap_port *port = n->a->recipe->ports[NEAP_PARAMS].items[node->port];
        return (range){greater(port->min, unknown.low), lesser(port->max, unknown.high)};
    }
    if (node->kind != NP_NODE_CONSTANT) {
        return unknown;
    }
    range seen = {neap_tensor_get_float(node->tensor, 0), neap_tensor_get_float(node->tensor, 0)};
    for (int64_t i = 1; i < node->tensor->count; i++) {
        double number = neap_tensor_get_float(node->tensor, i);
        seen = hull(seen, (range){number, number});
    }
    return seen;
}

static void report_wrap(const analysis *n, neap_type type, range exact)
{
    np_adviser *a = n->a;
    const neap_site *site = &n->node->origin.site;
    range held = all_of(type);
    const char *name = neap_type_name(type), *operation = n->node->origin.operation;
    double beyond = lesser(greater(exact.high > held.high ? exact.high : exact.low, -1e18), 1e18);
    const neap_value *first =
        n->operands.items[n->operands.items[0]->node->is_literal && n->operands.count > 1];
    np_report(
        a, (np_finding){NP_CODE_NARROW_TYPE, site,
                        NP_WORDS(a,
                                 "%s can reach %" PRId64 " here, but %s holds only %d to %d, and "
                                 "wraps round beyond",
                                 operation, (int64_t)beyond, name, (int)held.low, (int)held.high),
                        NP_WORDS(a,
                                 "cast %s to %s before the %s; to end in %s again, cast back with "
                                 "saturate, which stops at the limits",
                                 np_value_words(a, first, site),
                                 fabs(beyond) <= INT32_MAX ? "i32" : "f32", operation, name),
                        0, a->runs});
}

static range range_of(const analysis *n, neap_type type)
{
    range held = all_of(type);
    if (!n->node->op) {
        return leaf_range(n, held);
    }
    bool can_wrap = may_wrap(n->node) && np_type_is_integer(type), has_wrapped = false;
    range exact = can_wrap ? exact_arithmetic(n) : bounded(n, held);
    for (size_t i = 0; is_narrow(type) && i < n->operands.count; i++) {
        has_wrapped |= operand(n, i).has_wrapped;
    }
    bool fits = exact.low >= held.low && exact.high <= held.high;
    if (can_wrap && !fits && is_narrow(type) && !has_wrapped &&
        !np_is_imported(&n->node->origin.site)) {
        report_wrap(n, type, exact);
        has_wrapped = true;
    }
    exact = fits ? exact : held;
    exact.has_wrapped = has_wrapped;
    return exact;
}

static bool has_suspect(np_adviser *a)
{
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        if (!np_is_imported(&node->origin.site) && may_wrap(node) &&
            is_narrow(np_survey(a)[node->results.items[0]->index].spec.type)) {
            return true;
        }
    }
    return false;
}

void np_advise_on_narrow_types(np_adviser *a)
{
    if (!has_suspect(a)) {
        return;
    }
    analysis n = {a, NP_NEW(&a->work, range, a->value_count), np_count_bare_uses(a)};
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        n.node = a->recipe->nodes[i];
        n.operands = np_operands_of(a, n.node);
        for (size_t k = 0; k < n.node->results.count; k++) {
            size_t index = n.node->results.items[k]->index;
            if (a->values[index].is_needed) {
                n.ranges[index] = range_of(&n, a->values[index].spec.type);
            }
        }
    }
}
