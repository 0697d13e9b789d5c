/* The forms that YAML itself gives a definition: scalars, lists, and mappings with an `op`. */
#include "formats/yaml/fields.h"
#include "formats/yaml/terms.h"

#include <string.h>

/* Where a scalar stands, it may be more than an expression. */
typedef enum reading {
    AS_EXPRESSION,
    AS_ARGUMENT, /* a name needs no backticks here, and text no quotes */
    AS_NUMBERS
} reading;

static bool emit_whole_name(np_yaml_file *file, const np_yaml *scalar)
{
    np_yaml_entry *entry = np_table_get_text(&file->names, scalar->as.text);
    if (entry) {
        np_yaml_emit(file, (np_yaml_term){NP_TERM_NAME, scalar->start.place, .as.entry = entry});
    }
    return entry != NULL;
}

static bool is_number(const char *text)
{
    double number = 0;
    size_t length = strlen(text);
    return length > 0 && np_parse_float(text, length, &number) == length &&
           strpbrk(text, "0123456789");
}

/* Returns false if the scalar is an expression after all. */
static bool emit_argument(np_yaml_file *file, const np_yaml *scalar, neap_parameter_kind slot)
{
    const char *text = scalar->as.text;
    neap_arg literal;
    if (slot == NEAP_ATTRIBUTE_GRAPH) {
        np_yaml_emit_graph(file, scalar->start.place, text);
        return true;
    }
    if (is_number(text) && !np_slot_takes_words(slot)) {
        return false;
    }
    if (slot != NEAP_ATTRIBUTE_BOOL || !np_boolean_word(text, &literal)) {
        if (!np_slot_takes_words(slot) && emit_whole_name(file, scalar)) {
            return true;
        }
        if (!np_slot_takes_words(slot) && slot != NEAP_ATTRIBUTE_SLICE) {
            return false;
        }
        literal = neap_arg_text(text);
    }
    np_yaml_emit_literal(file, scalar->start.place, literal);
    return true;
}

static void parse_value(np_yaml_file *file, const np_yaml *value, neap_parameter_kind slot,
                        reading how)
{
    if (value->kind == NP_YAML_LIST) {
        for (size_t i = 0; i < value->count; i++) {
            parse_value(file, value->as.items[i], np_slot_of_items(slot), how);
        }
        np_yaml_emit_list(file, value->start.place, value->count, slot);
    } else if (how == AS_ARGUMENT && np_yaml_is_null(value)) {
        np_yaml_emit_literal(file, value->start.place, neap_arg_of(NEAP_ARG_NONE));
    } else {
        np_yaml_text(file, value, how == AS_NUMBERS ? "a number or a list" : "an expression");
        if (how != AS_ARGUMENT || !emit_argument(file, value, slot)) {
            np_yaml_parse_expression(file, value, slot, how != AS_NUMBERS);
        }
    }
}

static void parse_keyword(np_yaml_file *file, np_yaml_term *call, const np_yaml_pair *pair)
{
    const char *keyword = pair->key->as.text;
    neap_parameter_kind slot = np_yaml_slot_named(file, call, keyword, pair->key->start.place);
    parse_value(file, pair->value, slot, AS_ARGUMENT);
    np_yaml_name_argument(file, keyword);
    call->count++;
}

static void parse_inputs(np_yaml_file *file, np_yaml_term *call, const np_yaml *inputs)
{
    if (inputs->kind == NP_YAML_MAPPING) {
        for (size_t i = 0; i < inputs->count; i++) {
            parse_keyword(file, call, &inputs->as.pairs[i]);
        }
        return;
    }
    bool is_list = inputs->kind == NP_YAML_LIST;
    const np_yaml *const *items = is_list ? inputs->as.items : &inputs;
    size_t count = is_list ? inputs->count : 1;
    for (size_t i = 0; i < count; i++) {
        neap_parameter_kind slot = np_yaml_slot_at(call, i);
        call->count++;
        if (slot == NEAP_OPERANDS && is_list && items[i]->kind != NP_YAML_LIST) {
            /* `inputs: [a, b]` is the whole list of a variadic operation. */
            np_yaml rest = {NP_YAML_LIST, .start = items[i]->start, .count = count - i,
                            .as.items = items + i};
            parse_value(file, &rest, slot, AS_ARGUMENT);
            return;
        }
        parse_value(file, items[i], slot, AS_ARGUMENT);
    }
}

/* The key before this one that spells the same reserved word, or NULL. */
static const np_yaml *earlier_spelling(const np_yaml *mapping, size_t index)
{
    const char *key = mapping->as.pairs[index].key->as.text;
    for (size_t i = 0; i < index && i < NP_MAX_PARAMETERS + 2; i++) {
        if (np_same_word(mapping->as.pairs[i].key->as.text, key)) {
            return mapping->as.pairs[i].key;
        }
    }
    return NULL;
}

static _Noreturn void fail_without_op(np_yaml_file *file, const np_yaml *mapping)
{
    for (size_t i = 0; i < mapping->count; i++) {
        const np_yaml *key = mapping->as.pairs[i].key;
        if (strpbrk(key->as.text, "([")) {
            np_yaml_fail(file, key->start.place, NEAP_ERROR_SYNTAX,
                         "YAML reads '%.80s' as a key; quote this expression", key->as.text);
        }
    }
    np_yaml_fail(file, mapping->start.place, NEAP_ERROR_SYNTAX,
                 "a node that is a mapping needs the key 'op'");
}

static void parse_mapping(np_yaml_file *file, const np_yaml *mapping)
{
    const np_yaml *op = np_yaml_field(mapping, "op");
    const np_yaml *inputs = np_yaml_field(mapping, "inputs");
    if (!op) {
        fail_without_op(file, mapping);
    }
    np_yaml_term call =
        np_yaml_callee(file, np_yaml_text(file, op, "the name of an operation"), op->start.place);
    if (!np_yaml_is_null(inputs)) {
        parse_inputs(file, &call, inputs);
    }
    for (size_t i = 0; i < mapping->count; i++) {
        const np_yaml_pair *pair = &mapping->as.pairs[i];
        bool is_argument = np_word_index("op|inputs", pair->key->as.text) < 0;
        const np_yaml *earlier =
            is_argument && call.kind == NP_TERM_GRAPH ? NULL : earlier_spelling(mapping, i);
        if (earlier) {
            np_yaml_report_repeat(file, pair, earlier);
        } else if (is_argument && !np_yaml_is_extension(pair->key)) {
            parse_keyword(file, &call, pair);
        }
    }
    np_yaml_emit(file, call);
}

void np_yaml_parse_node(np_yaml_file *file, const np_yaml *definition)
{
    if (definition->kind == NP_YAML_MAPPING) {
        parse_mapping(file, definition);
    } else {
        parse_value(file, definition, NEAP_OPERAND, AS_EXPRESSION);
    }
}

void np_yaml_parse_output(np_yaml_file *file, const np_yaml *definition)
{
    if (definition->kind != NP_YAML_SCALAR || !emit_whole_name(file, definition)) {
        np_yaml_parse_node(file, definition);
    }
}

void np_yaml_parse_numbers(np_yaml_file *file, const np_yaml *numbers, neap_parameter_kind slot)
{
    size_t first = file->terms.count;
    parse_value(file, numbers, slot, AS_NUMBERS);
    for (size_t i = first; i < file->terms.count; i++) {
        const np_yaml_term *term = &file->terms.items[i];
        if (term->kind != NP_TERM_LIST &&
            (term->kind != NP_TERM_LITERAL || term->as.literal.kind == NEAP_ARG_TEXT ||
             term->as.literal.kind == NEAP_ARG_NONE)) {
            np_yaml_fail(file, term->place, NEAP_ERROR_SYNTAX,
                         "expected a number or a list of numbers");
        }
    }
}
