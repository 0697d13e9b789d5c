/* A stack machine over terms, whose operations add nodes. */
#include "formats/yaml/loader.h"

#include "formats/yaml/operators.h"
#include "formats/yaml/terms.h"
#include "graph/label.h"
#include <string.h>

static void check(np_yaml_file *file, const np_yaml_term *term, neap_status status)
{
    np_yaml_check(file, term->place, status);
}

static np_yaml_result call(np_yaml_file *file, const np_yaml_term *term, const neap_arg *args)
{
    neap_site site = np_yaml_site(file, term->place);
    neap_error *error = &file->load->error;
    neap_values values = {0};
    if (term->kind == NP_TERM_GRAPH) {
        check(file, term,
              neap_graph_call(file->graph, term->as.graph->graph, args, term->count, &site, &values,
                              error));
    } else {
        const char *name =
            term->kind == NP_TERM_OPERATOR ? term->as.sign->operation : term->as.operation->name;
        check(file, term,
              neap_graph_add(file->graph, name, args, term->count, &site, &values, error));
    }
    if (values.count == 0) {
        np_yaml_fail(file, term->place, NEAP_ERROR_ARGUMENT, "this call has no results");
    }
    return (np_yaml_result){neap_arg_value(values.items[0]), values, term};
}

static const char *result_name(np_region *region, const np_yaml_term *source, size_t index)
{
    if (source->kind == NP_TERM_GRAPH) {
        return neap_graph_port(source->as.graph->graph, NEAP_OUTPUTS, index)->name;
    }
    return np_yaml_result_name(
        region, source->kind == NP_TERM_OPERATION ? source->as.operation : NULL, index);
}

static _Noreturn void fail_result(np_yaml_file *file, const np_yaml_term *term,
                                  const np_yaml_result *node)
{
    enum { SHOWN = 12 };
    np_suggestion suggestion = {.word = term->as.result.name};
    np_text known = {.region = &file->load->scratch};
    for (size_t i = 0; i < node->values.count && i < SHOWN; i++) {
        const char *name = result_name(known.region, node->source, i);
        np_suggest(&suggestion, name);
        np_text_print(&known, "%s%.80s", i ? ", " : "the results are ", name);
    }
    np_yaml_fail(file, term->place, NEAP_ERROR_NAME, "there is no result '%.200s' (%s%s)%s",
                 term->as.result.name, known.chars ? known.chars : "this is one value",
                 node->values.count > SHOWN ? ", ..." : "", suggestion.text);
}

static size_t find_result(const np_yaml_term *term, const np_yaml_result *node)
{
    const char *wanted = term->as.result.name;
    int64_t position = 0;
    if (term->as.result.is_position) {
        np_parse_int(wanted, strlen(wanted), &position);
        return (size_t)position;
    }
    if (node->source && node->source->kind == NP_TERM_GRAPH) {
        const size_t *index = np_table_get_text(&node->source->as.graph->output_indices, wanted);
        return index ? *index : SIZE_MAX;
    }
    bool is_call = node->source && node->source->kind == NP_TERM_OPERATION;
    const char *names = is_call ? node->source->as.operation->results : NULL;
    int index = names ? np_word_index(names, wanted) : -1;
    return index >= 0 ? (size_t)index : SIZE_MAX;
}

static np_yaml_result pick(np_yaml_file *file, const np_yaml_term *term, const np_yaml_result *node)
{
    size_t index = find_result(term, node);
    if (index >= node->values.count) {
        fail_result(file, term, node);
    }
    return (np_yaml_result){neap_arg_value(node->values.items[index])};
}

static np_yaml_result from_literal(neap_arg literal)
{
    return (np_yaml_result){.arg = literal, .number = literal};
}

/* As an operand, a list that holds values is their stack. */
static np_yaml_result make_list(np_yaml_file *file, const np_yaml_term *term,
                                const np_yaml_result *items, neap_arg *args)
{
    bool holds_values = false;
    for (size_t i = 0; term->as.is_operand && i < term->count; i++) {
        args[i] = items[i].number.kind != NEAP_ARG_NONE ? items[i].number : args[i];
        holds_values |= args[i].kind == NEAP_ARG_VALUE;
    }
    neap_arg list = neap_arg_list(args, term->count);
    if (!holds_values) {
        return (np_yaml_result){list};
    }
    neap_arg stacking[] = {list, neap_arg_named("axis", neap_arg_int(0))};
    neap_site site = np_yaml_site(file, term->place);
    neap_values values = {0};
    check(file, term,
          neap_graph_add(file->graph, "stack", stacking, 2, &site, &values, &file->load->error));
    return (np_yaml_result){neap_arg_value(values.items[0])};
}

static np_yaml_result apply(np_yaml_file *file, const np_yaml_term *term,
                            const np_yaml_result *operands)
{
    if (term->kind == NP_TERM_LITERAL) {
        return from_literal(term->as.literal);
    }
    if (term->kind == NP_TERM_NAME) {
        return term->as.entry->result;
    }
    if (term->kind == NP_TERM_GRAPH_ARGUMENT) {
        return (np_yaml_result){neap_arg_graph(term->as.graph->graph)};
    }
    if (term->kind == NP_TERM_RESULT) {
        return pick(file, term, operands);
    }
    if (term->kind == NP_TERM_OPERATOR) {
        neap_arg folded =
            np_operator_fold(term->as.sign, operands[0].number, operands[term->count - 1].number);
        if (folded.kind != NEAP_ARG_NONE) {
            return from_literal(folded);
        }
    }
    neap_arg *args = NP_NEW(&file->load->scratch, neap_arg, term->count);
    for (size_t i = 0; i < term->count; i++) {
        args[i] = operands[i].arg;
    }
    if (term->kind == NP_TERM_LIST) {
        return make_list(file, term, operands, args);
    }
    return call(file, term, args);
}

/* Gives a number or a list a node, so that it can be named. */
static const neap_value *to_value(np_yaml_file *file, const np_yaml_term *term, const neap_arg *arg)
{
    neap_site site = np_yaml_site(file, term->place);
    neap_error *error = &file->load->error;
    if (arg->kind == NEAP_ARG_TEXT || arg->kind == NEAP_ARG_NONE) {
        np_yaml_fail(file, term->place, NEAP_ERROR_TYPE, "expected a value, but found %s",
                     arg->kind == NEAP_ARG_TEXT ? "text" : "nothing");
    }
    const neap_value *value = NULL;
    check(file, term, neap_graph_constant(file->graph, arg, &site, &value, error));
    return value;
}

void np_yaml_evaluate(void *argument)
{
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    np_region *scratch = &file->load->scratch;
    np_region_reset(scratch);
    NP_LIST(np_yaml_result) stack = {0};
    NP_RESERVE(scratch, &stack);
    for (size_t i = entry->first_term; i < entry->end_term; i++) {
        const np_yaml_term *term = &file->terms.items[i];
        stack.count -= term->count;
        np_yaml_result result = apply(file, term, stack.items + stack.count);
        result.arg.name = term->keyword;
        NP_PUSH(scratch, &stack, result);
    }
    entry->result = stack.items[0];
    if (entry->result.arg.kind != NEAP_ARG_VALUE) {
        const np_yaml_term *last = &file->terms.items[entry->end_term - 1];
        entry->result.arg = neap_arg_value(to_value(file, last, &entry->result.arg));
    }
    if (entry->role == NP_ROLE_NODE && entry->name[0]) {
        np_yaml_check(file, entry->place,
                      neap_graph_label(file->graph, entry->name, entry->result.arg.as.value,
                                       &file->load->error));
    }
}
