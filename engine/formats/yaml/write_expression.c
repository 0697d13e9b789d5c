/* Writes an operation as the expression that adds the same node again. */
#include "formats/yaml/writer.h"

#include "formats/yaml/lexer.h"
#include "formats/yaml/operators.h"
#include "formats/yaml/spelling.h"
#include "formats/yaml/terms.h"
#include <math.h>

static bool is_taken(const np_yaml_writer *w, const char *name)
{
    return np_table_get_text(&w->taken, name) != NULL;
}

/* The node's operator, unless the loader would fold it, or take it for the user's name. */
static const np_operator *operator_of(const np_yaml_writer *w, const np_node *node)
{
    const np_operator *sign = node->op ? np_operator_of(node->op->about.name) : NULL;
    if (!sign || is_taken(w, sign->symbol)) {
        return NULL;
    }
    size_t operands = sign->precedence == NP_BINDS_UNARY ? 1 : 2;
    bool has_tensor = false;
    for (size_t i = 0; node->op->parameters[i].name; i++) {
        const neap_arg *arg = &node->args[i];
        if ((arg->kind != NEAP_ARG_NONE) != (i < operands)) {
            return NULL;
        }
        has_tensor |= arg->kind == NEAP_ARG_VALUE && !arg->as.value->node->is_literal;
    }
    return has_tensor ? sign : NULL;
}

static np_precedence precedence_of(const np_yaml_writer *w, const neap_arg *arg)
{
    if (arg->kind == NEAP_ARG_VALUE && !np_yaml_node_name(w, arg->as.value->node)) {
        const np_operator *sign = operator_of(w, arg->as.value->node);
        return sign ? sign->precedence : NP_BINDS_ATOM;
    }
    bool is_negative = (arg->kind == NEAP_ARG_INT && arg->as.integer < 0) ||
                       (arg->kind == NEAP_ARG_FLOAT && signbit(arg->as.number));
    return is_negative ? NP_BINDS_UNARY : NP_BINDS_ATOM;
}

static void write_value(const np_yaml_writer *w, np_text *out, const neap_value *value)
{
    const np_node *node = value->node;
    const char *name = np_yaml_node_name(w, node);
    if (name) {
        np_spell_name(out, name);
    } else if (node->op) {
        np_yaml_write_call(w, out, node);
    } else {
        np_spell_elements(out, node->tensor);
    }
    if (node->results.count > 1) {
        np_text_print(out, ".%s", np_yaml_result_name(w->region, &node->op->about, value->result));
    }
}

static void write_arg(const np_yaml_writer *w, np_text *out, const neap_arg *arg,
                      neap_parameter_kind slot)
{
    switch (arg->kind) {
    case NEAP_ARG_VALUE:
        write_value(w, out, arg->as.value);
        break;
    case NEAP_ARG_NONE:
        np_text_print(out, ".null");
        break;
    case NEAP_ARG_GRAPH:
        np_text_print(
            out, "%s",
            (const char *)np_table_get(&w->graph_names, &arg->as.graph, sizeof arg->as.graph));
        break;
    case NEAP_ARG_BOOL: {
        const char *word = arg->as.boolean ? "true" : "false";
        np_text_print(out, "%s%s", is_taken(w, word) ? "." : "", word);
        break;
    }
    case NEAP_ARG_INT:
        np_text_print(out, "%lld", (long long)arg->as.integer);
        break;
    case NEAP_ARG_FLOAT:
        np_spell_float(out, arg->as.number, NEAP_F64);
        break;
    case NEAP_ARG_TEXT:
        if (np_slot_takes_words(slot) && slot != NEAP_ATTRIBUTE_TEXT &&
            !arg->as.text[np_word_length(arg->as.text)]) {
            np_text_print(out, "%s", arg->as.text);
        } else {
            np_spell_quoted(out, arg->as.text, '"');
        }
        break;
    default:
        np_text_print(out, "[");
        for (size_t i = 0; i < arg->as.list.count; i++) {
            np_text_print(out, "%s", i ? ", " : "");
            write_arg(w, out, &arg->as.list.items[i], slot);
        }
        np_text_print(out, "]");
    }
}

/* In parentheses, unless it binds more tightly than `above`. */
static void write_operand(const np_yaml_writer *w, np_text *out, const neap_arg *arg, int above)
{
    bool is_loose = (int)precedence_of(w, arg) <= above;
    np_text_print(out, "%s", is_loose ? "(" : "");
    write_arg(w, out, arg, NEAP_OPERAND);
    np_text_print(out, "%s", is_loose ? ")" : "");
}

static void write_operator(const np_yaml_writer *w, np_text *out, const np_operator *sign,
                           const neap_arg *args)
{
    int own = (int)sign->precedence;
    if (sign->precedence == NP_BINDS_UNARY) {
        np_text_print(out, "%s%s", sign->symbol, np_word_length(sign->symbol) ? " " : "");
        write_operand(w, out, &args[0], own);
        return;
    }
    bool groups_left = own != NP_BINDS_POWER && own != NP_BINDS_COMPARISON;
    write_operand(w, out, &args[0], own - groups_left);
    np_text_print(out, " %s ", sign->symbol);
    write_operand(w, out, &args[1], own);
}

void np_yaml_write_call(const np_yaml_writer *writer, np_text *out, const np_node *node)
{
    const np_operator *sign = operator_of(writer, node);
    if (sign) {
        write_operator(writer, out, sign, node->args);
        return;
    }
    np_text_print(out, "%s(", node->op->about.name);
    bool is_positional = true;
    const char *separator = "";
    for (size_t i = 0; node->op->parameters[i].name; i++) {
        const neap_parameter *parameter = &node->op->parameters[i];
        bool is_given = node->args[i].kind != NEAP_ARG_NONE;
        is_positional &= is_given && (!parameter->fallback || parameter->kind == NEAP_OPERAND);
        if (is_given) {
            np_text_print(out, is_positional ? "%s" : "%s%s=", separator, parameter->name);
            write_arg(writer, out, &node->args[i], parameter->kind);
            separator = ", ";
        }
    }
    np_text_print(out, ")");
}

/* The loader first tries an output's whole text as a name. */
const char *np_yaml_output_text(const np_yaml_writer *writer, const neap_value *value)
{
    if (value->node->results.count == 1) {
        return np_yaml_node_name(writer, value->node);
    }
    np_text text = {.region = writer->region};
    write_value(writer, &text, value);
    while (is_taken(writer, text.chars)) {
        np_text_print(&text, " ");
    }
    return text.chars;
}
