/* Matching a call's arguments to an operation's parameters. */
#include "graph/counted_op.h"
#include "graph/nodes.h"

#include "base/error.h"
#include "graph/inner.h"
#include "graph/literal.h"

#include <math.h>
#include <string.h>

typedef struct binding {
    neap_graph *graph;
    np_builder *b;
    const neap_parameter *parameter;
} binding;

static _Noreturn void refuse(const binding *to, const char *wanted, const neap_arg *arg)
{
    const char *got = arg->kind == NEAP_ARG_TEXT && arg->as.text
                          ? np_region_print(to->b->region, "the text '%.80s'", arg->as.text)
                          : np_arg_text(arg);
    np_fail(to->b, NEAP_ERROR_ARGUMENT, "'%s' must be %s, but got %s", to->parameter->name, wanted,
            got);
}

static bool is_tensor_like(const neap_arg *arg)
{
    return arg->kind == NEAP_ARG_VALUE || arg->kind == NEAP_ARG_TENSOR;
}

static neap_arg keep_value(const binding *to, const neap_arg *arg)
{
    if (arg->kind == NEAP_ARG_VALUE) {
        np_graph_check_value(to->graph, arg->as.value);
        return neap_arg_value(arg->as.value);
    }
    return neap_arg_value(np_graph_keep_constant(to->graph, arg));
}

static neap_arg keep_operand(const binding *to, const neap_arg *arg)
{
    if (arg->kind >= NEAP_ARG_BOOL && arg->kind <= NEAP_ARG_FLOAT) {
        return neap_arg_named(NULL, *arg);
    }
    if (!is_tensor_like(arg) && arg->kind != NEAP_ARG_LIST) {
        refuse(to, "a tensor or a number", arg);
    }
    return keep_value(to, arg);
}

/* A list that is optional may leave out any of its items too. */
static neap_arg keep_listed_operand(const binding *to, const neap_arg *arg)
{
    return arg->kind == NEAP_ARG_NONE && to->parameter->fallback ? neap_arg_of(NEAP_ARG_NONE)
                                                                 : keep_operand(to, arg);
}

static neap_arg keep_integer(const binding *to, const neap_arg *arg)
{
    if (is_tensor_like(arg)) {
        return keep_value(to, arg);
    }
    if (arg->kind == NEAP_ARG_TEXT) {
        return neap_arg_value(np_graph_find_dimension(to->graph, arg->as.text));
    }
    if (arg->kind == NEAP_ARG_FLOAT && arg->as.number == floor(arg->as.number) &&
        fabs(arg->as.number) < 0x1p63) {
        return neap_arg_int((int64_t)arg->as.number);
    }
    if (arg->kind != NEAP_ARG_INT) {
        refuse(to, "an integer", arg);
    }
    return neap_arg_int(arg->as.integer);
}

static neap_arg keep_float(const binding *to, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_INT && arg->kind != NEAP_ARG_FLOAT && !is_tensor_like(arg)) {
        refuse(to, "a number", arg);
    }
    return keep_operand(to, arg);
}

static neap_arg keep_bool(const binding *to, const neap_arg *arg)
{
    if (arg->kind == NEAP_ARG_INT && (arg->as.integer == 0 || arg->as.integer == 1)) {
        return neap_arg_bool(arg->as.integer);
    }
    if (arg->kind != NEAP_ARG_BOOL && !is_tensor_like(arg)) {
        refuse(to, "true or false", arg);
    }
    return keep_operand(to, arg);
}

static neap_arg keep_text(const binding *to, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_TEXT || !arg->as.text) {
        refuse(to, "text", arg);
    }
    return neap_arg_text(np_graph_keep_text(to->graph, arg->as.text));
}

static neap_arg keep_type(const binding *to, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_TEXT || !arg->as.text) {
        refuse(to, "the name of a type", arg);
    }
    neap_type type = neap_type_parse(arg->as.text);
    if (type == NEAP_NO_TYPE) {
        np_fail(to->b, NEAP_ERROR_TYPE,
                "unknown type '%s'; the types are bool u8 i8 u16 i16 u32 i32 i64 f16 f32 f64",
                arg->as.text);
    }
    return neap_arg_text(neap_type_name(type));
}

static neap_arg keep_choice(const binding *to, const neap_arg *arg)
{
    bool is_text = arg->kind == NEAP_ARG_TEXT && arg->as.text;
    np_suggestion suggestion = {.word = is_text ? arg->as.text : ""};
    np_text listed = {.region = to->b->region};
    for (const char *rest = to->parameter->choices; *rest; rest += *rest == '|') {
        size_t length = strcspn(rest, "|");
        const char *choice = np_region_substring(to->b->region, rest, length);
        if (is_text && np_same_word(choice, arg->as.text)) {
            return neap_arg_text(np_graph_keep_text(to->graph, choice));
        }
        np_suggest(&suggestion, choice);
        np_text_print(&listed, "%s%s", listed.length ? ", " : "one of ", choice);
        rest += length;
    }
    if (!is_text) {
        refuse(to, listed.chars, arg);
    }
    np_fail(to->b, NEAP_ERROR_ARGUMENT, "'%s' must be %s, but got '%.80s'%s", to->parameter->name,
            listed.chars, arg->as.text, suggestion.text);
}

typedef neap_arg (*keeper)(const binding *to, const neap_arg *arg);

static neap_arg keep_list(const binding *to, const neap_arg *arg, keeper keep_item)
{
    if (arg->kind != NEAP_ARG_LIST) {
        return keep_item(to, arg);
    }
    neap_arg *items = NP_NEW(&to->graph->region, neap_arg, arg->as.list.count);
    for (size_t i = 0; i < arg->as.list.count; i++) {
        items[i] = keep_item(to, &arg->as.list.items[i]);
    }
    return neap_arg_list(items, arg->as.list.count);
}

static neap_arg keep(const binding *to, const neap_arg *arg)
{
    switch (to->parameter->kind) {
    case NEAP_OPERAND:
        return keep_operand(to, arg);
    case NEAP_OPERANDS:
        if (arg->kind != NEAP_ARG_LIST || arg->as.list.count == 0) {
            refuse(to, "one list of at least one tensor", arg);
        }
        return keep_list(to, arg, keep_listed_operand);
    case NEAP_ATTRIBUTE_GRAPH:
        return np_keep_inner_graph(to->b, to->graph, arg);
    case NEAP_ATTRIBUTE_BOOL:
        return keep_bool(to, arg);
    case NEAP_ATTRIBUTE_INT:
        return keep_integer(to, arg);
    case NEAP_ATTRIBUTE_FLOAT:
        return keep_float(to, arg);
    case NEAP_ATTRIBUTE_INTS:
        return keep_list(to, arg, keep_integer);
    case NEAP_ATTRIBUTE_FLOATS:
        return keep_list(to, arg, keep_float);
    case NEAP_ATTRIBUTE_TYPE:
        return keep_type(to, arg);
    case NEAP_ATTRIBUTE_CHOICE:
        return keep_choice(to, arg);
    case NEAP_ATTRIBUTE_CHOICES:
        return keep_list(to, arg, keep_choice);
    case NEAP_ATTRIBUTE_SLICE:
        return arg->kind == NEAP_ARG_TEXT ? keep_text(to, arg) : keep_list(to, arg, keep_integer);
    default:
        return keep_text(to, arg);
    }
}

static const char *parameter_names(np_builder *b, const np_op *op)
{
    np_text names = {.region = b->region};
    np_text_print(&names, "(");
    for (const neap_parameter *p = op->parameters; p->name; p++) {
        np_text_print(&names, "%s%s", p == op->parameters ? "" : ", ", p->name);
    }
    np_text_print(&names, ")");
    return names.chars;
}

static size_t position_of(np_builder *b, const np_op *op, const char *name)
{
    for (const neap_parameter *p = op->parameters; p->name; p++) {
        if (np_same_word(p->name, name)) {
            return (size_t)(p - op->parameters);
        }
    }
    np_suggestion suggestion = {.word = name};
    for (const neap_parameter *p = op->parameters; p->name; p++) {
        np_suggest(&suggestion, p->name);
    }
    np_fail(b, NEAP_ERROR_NAME, "unknown argument '%.80s'; it takes %s%s", name,
            parameter_names(b, op), suggestion.text);
}

static void end_use(void *thing)
{
    np_counted_op *used = thing;
    neap_context *owner = used->op.owner;
    used->uses--;
    neap_context_release(owner);
}

void np_node_bind(np_node *node, const neap_arg *args, size_t count)
{
    np_builder b = np_graph_builder(node->graph, &node->origin);
    if (node->op->owner) {
        np_counted_op *used = (np_counted_op *)node->op;
        neap_context_retain(used->op.owner);
        used->uses++;
        np_region_defer(&node->graph->region, end_use, used);
    }
    const neap_arg all = np_gather_inner_params(&b, node->op, args, count);
    args = all.as.list.items;
    count = all.as.list.count;
    const neap_parameter *parameters = node->op->parameters;
    size_t total = 0;
    while (parameters[total].name) {
        total++;
    }
    neap_arg *bound = NP_NEW(&node->graph->region, neap_arg, total);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = args[i].name ? position_of(&b, node->op, args[i].name) : next++;
        if (args[i].kind == NEAP_ARG_NONE) {
            continue;
        }
        if (at >= total) {
            np_fail(&b, NEAP_ERROR_ARGUMENT, "too many arguments; it takes %s",
                    parameter_names(&b, node->op));
        }
        if (bound[at].kind != NEAP_ARG_NONE) {
            np_fail(&b, NEAP_ERROR_ARGUMENT, "'%s' is given twice", parameters[at].name);
        }
        bound[at] = keep(&(binding){node->graph, &b, &parameters[at]}, &args[i]);
    }
    for (size_t at = 0; at < total; at++) {
        if (bound[at].kind == NEAP_ARG_NONE && !parameters[at].fallback) {
            np_fail(&b, NEAP_ERROR_ARGUMENT, "'%s' is missing; it takes %s", parameters[at].name,
                    parameter_names(&b, node->op));
        }
    }
    node->args = bound;
}
