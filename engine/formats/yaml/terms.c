/* What expressions and mappings share: emitting terms, and finding what their names stand for. */
#include "formats/yaml/terms.h"

#include "ops/registry.h"
#include <math.h>
#include <string.h>

void np_yaml_check_nodes(np_yaml_file *file, np_yaml_place place, size_t count, size_t added)
{
    size_t limit = file->load->context->limits.nodes;
    if (count > limit || added > limit - count) {
        np_yaml_fail(file, place, NEAP_ERROR_LIMIT, NP_TOO_MANY_NODES, limit);
    }
}

void np_yaml_emit(np_yaml_file *file, np_yaml_term term)
{
    size_t added = term.kind == NP_TERM_OPERATOR || term.kind == NP_TERM_OPERATION;
    if (np_term_has_graph(&term)) {
        added = term.as.graph->size;
        term.as.graph->is_counted = true;
    }
    np_yaml_check_nodes(file, term.place, file->size, added);
    file->size += added;
    NP_PUSH(file->region, &file->terms, term);
}

void np_yaml_emit_literal(np_yaml_file *file, np_yaml_place place, neap_arg literal)
{
    np_yaml_emit(file, (np_yaml_term){NP_TERM_LITERAL, place, .as.literal = literal});
}

void np_yaml_emit_list(np_yaml_file *file, np_yaml_place place, size_t count,
                       neap_parameter_kind slot)
{
    np_yaml_emit(file,
                 (np_yaml_term){NP_TERM_LIST, place, count, .as.is_operand = slot == NEAP_OPERAND});
}

neap_parameter_kind np_slot_of_items(neap_parameter_kind slot)
{
    return slot == NEAP_OPERANDS          ? NEAP_OPERAND
           : slot == NEAP_ATTRIBUTE_SLICE ? NEAP_ATTRIBUTE_INT
                                          : slot;
}

void np_yaml_name_argument(np_yaml_file *file, const char *keyword)
{
    file->terms.items[file->terms.count - 1].keyword = keyword;
}

static void suggest_graphs(np_yaml_file *file, np_suggestion *suggestion)
{
    for (size_t i = 0; i < file->uses.count; i++) {
        if (!np_yaml_suggest(file, suggestion, file->uses.items[i].name)) {
            break;
        }
    }
}

np_yaml_term np_yaml_callee(np_yaml_file *file, const char *name, np_yaml_place place)
{
    np_yaml_file *graph = np_table_get_text(&file->graphs, name);
    if (graph) {
        return (np_yaml_term){NP_TERM_GRAPH, place, .as.graph = graph};
    }
    const np_op *op = np_op_find_in(file->load->context, name);
    if (!op) {
        np_suggestion suggestion = {.word = name};
        suggest_graphs(file, &suggestion);
        const neap_operation *known;
        for (size_t i = 0; (known = neap_context_operation_at(file->load->context, i)); i++) {
            if (!np_yaml_suggest(file, &suggestion, known->name)) {
                break;
            }
        }
        np_yaml_report(file, place, NEAP_ERROR_NAME, "unknown operation '%.200s'%s", name,
                       suggestion.text);
    }
    return (np_yaml_term){NP_TERM_OPERATION, place, .as.operation = op ? &op->about : NULL};
}

void np_yaml_emit_graph(np_yaml_file *file, np_yaml_place place, const char *name)
{
    np_yaml_file *graph = np_table_get_text(&file->graphs, name);
    if (!graph) {
        np_suggestion suggestion = {.word = name};
        suggest_graphs(file, &suggestion);
        np_yaml_fail(file, place, NEAP_ERROR_NAME, "there is no '%.200s' under 'graphs'%s", name,
                     suggestion.text);
    }
    np_yaml_emit(file, (np_yaml_term){NP_TERM_GRAPH_ARGUMENT, place, .as.graph = graph});
}

/* The slot of an argument that is already wrong. Any word will do there, without another error. */
#define LOST_SLOT NEAP_ATTRIBUTE_TEXT

neap_parameter_kind np_yaml_slot_at(const np_yaml_term *call, size_t position)
{
    if (call->kind == NP_TERM_GRAPH) {
        return NEAP_OPERAND;
    }
    const neap_parameter *parameter =
        call->as.operation ? neap_operation_parameter(call->as.operation, position) : NULL;
    return parameter ? parameter->kind : LOST_SLOT;
}

neap_parameter_kind np_yaml_slot_named(np_yaml_file *file, const np_yaml_term *call,
                                       const char *keyword, np_yaml_place place)
{
    if (call->kind == NP_TERM_GRAPH || !call->as.operation) {
        return np_yaml_slot_at(call, 0);
    }
    const neap_operation *operation = call->as.operation;
    const neap_parameter *parameter;
    bool takes_graph = false;
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        if (np_same_word(parameter->name, keyword)) {
            return parameter->kind;
        }
        takes_graph |= parameter->kind == NEAP_ATTRIBUTE_GRAPH;
    }
    if (takes_graph) {
        return NEAP_OPERAND; /* it may be one of that graph's params */
    }
    np_suggestion suggestion = {.word = keyword};
    np_text known = {.region = file->region};
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        np_suggest(&suggestion, parameter->name);
        np_text_print(&known, i ? ", %s" : "; it takes %s", parameter->name);
    }
    np_yaml_report(file, place, NEAP_ERROR_NAME, "%s has no argument '%.200s'%s", operation->name,
                   keyword, suggestion.text[0] || !known.chars ? suggestion.text : known.chars);
    return LOST_SLOT;
}

const char *np_yaml_result_name(np_region *region, const neap_operation *operation, size_t index)
{
    const char *names = operation ? operation->results : NULL;
    for (size_t i = 0; names && i < index; i++) {
        names = strchr(names, '|');
        names = names ? names + 1 : NULL;
    }
    return names && names[0] != '*' ? np_region_substring(region, names, strcspn(names, "|"))
                                    : np_region_print(region, "%zu", index);
}

bool np_slot_takes_words(neap_parameter_kind slot)
{
    return slot == NEAP_ATTRIBUTE_TYPE || slot == NEAP_ATTRIBUTE_CHOICE ||
           slot == NEAP_ATTRIBUTE_CHOICES || slot == NEAP_ATTRIBUTE_TEXT;
}

bool np_boolean_word(const char *word, neap_arg *literal)
{
    int index = np_word_index("false|true|no|yes|off|on", word);
    *literal = neap_arg_bool(index % 2 == 1);
    return index >= 0;
}

bool np_literal_word(const char *word, neap_arg *literal)
{
    const neap_arg literals[] = {neap_arg_bool(false),       neap_arg_bool(true),
                                 neap_arg_float(INFINITY),   neap_arg_float(NAN),
                                 neap_arg_of(NEAP_ARG_NONE), neap_arg_of(NEAP_ARG_NONE)};
    int index = np_word_index("false|true|inf|nan|null|none", word);
    if (index >= 0) {
        *literal = literals[index];
    }
    return index >= 0;
}

void np_yaml_report_name(np_yaml_file *file, const char *name, const char *rest,
                         np_yaml_place place)
{
    np_suggestion suggestion = {.word = name};
    size_t length = strlen(name);
    for (size_t i = 0; i < file->entries.count; i++) {
        const np_yaml_entry *entry = file->entries.items[i];
        if (entry->name == file->node && entry->role != NP_ROLE_STATE) {
            continue;
        }
        if (entry->role >= NP_ROLE_OUTPUT || !np_yaml_suggest(file, &suggestion, entry->name)) {
            break;
        }
        if (strncmp(entry->name, name, length) == 0 &&
            strncmp(entry->name, rest, strlen(entry->name)) == 0) {
            np_yaml_report(file, place, NEAP_ERROR_NAME,
                           "unknown name '%.200s'; did you mean `%.200s`? It needs the backticks",
                           name, entry->name);
            return;
        }
    }
    const char *hint = np_yaml_lookalike_hint(name);
    hint = hint ? hint : suggestion.text;
    if (np_table_get_text(&file->graphs, name)) {
        hint = "; that is a graph, so call it with its inputs";
    }
    np_yaml_report(file, place, NEAP_ERROR_NAME, "unknown name '%.200s'%s", name, hint);
}
