/* Turns one node into a call of its operation, by the rules in the table of operators. */
#include "formats/onnx/operators.h"

#include "graph/label.h"
#include "ops/registry.h"
#include <string.h>

typedef struct word {
    const char *text;
    size_t length;
} word;

/* Takes the next of the words that `separator` parts. It is empty after the last. */
static word next_word(const char **rest, const char *separator)
{
    word next = {*rest ? *rest : ""};
    next.length = strcspn(next.text, separator);
    *rest = next.text + next.length + (next.text[next.length] != '\0');
    return next;
}

static word whole(const char *text)
{
    return (word){text, strlen(text)};
}

/* Whether they are equal apart from case and underscores, as transA and trans_a are. */
static bool alike(word a, word b)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        while (i < a.length && a.text[i] == '_') {
            i++;
        }
        while (k < b.length && b.text[k] == '_') {
            k++;
        }
        if (i == a.length || k == b.length) {
            return i == a.length && k == b.length;
        }
        if (np_lower(a.text[i]) != np_lower(b.text[k])) {
            return false;
        }
    }
}

static const neap_parameter *parameter_for(const np_onnx_call *call, word name)
{
    for (const neap_parameter *p = call->op->parameters; p->name; p++) {
        if (alike(whole(p->name), name)) {
            return p;
        }
    }
    NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "%s has no attribute '%.*s'",
                 call->node->op_type, (int)np_least((int64_t)name.length, 200), name.text);
}

static neap_arg *place_of(const np_onnx_call *call, const char *name)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        if (strcmp(call->args[i].name, name) == 0) {
            return (neap_arg *)&call->args[i];
        }
    }
    return NULL;
}

neap_arg np_onnx_get(const np_onnx_call *call, const char *name)
{
    const neap_arg *place = place_of(call, name);
    return place ? neap_arg_named(NULL, *place) : neap_arg_of(NEAP_ARG_NONE);
}

void np_onnx_set(np_onnx_call *call, const char *name, neap_arg arg)
{
    name = parameter_for(call, whole(name))->name;
    neap_arg *place = place_of(call, name);
    *(place ? place : &call->args[call->arg_count++]) = neap_arg_named(name, arg);
}

static const np_onnx_value *input_at(const np_onnx_call *call, size_t index)
{
    const np_onnx_names *inputs = &call->node->inputs;
    bool given = index < inputs->count && inputs->items[index][0];
    return given ? np_onnx_use_value(call->importer, inputs->items[index]) : NULL;
}

neap_type np_onnx_input_type(const np_onnx_call *call, size_t index)
{
    const np_onnx_value *input = input_at(call, index);
    return input ? input->type : NEAP_NO_TYPE;
}

static bool is_empty(const neap_value *value)
{
    return value->certainty != NP_UNKNOWN && value->shape.rank == 1 &&
           np_dim_is(value->shape.dims[0], 0);
}

static void bind_all_inputs(np_onnx_call *call)
{
    size_t count = call->node->inputs.count;
    neap_arg *items = NP_NEW(call->importer->region, neap_arg, count);
    for (size_t i = 0; i < count; i++) {
        const np_onnx_value *input = input_at(call, i);
        items[i] = input ? neap_arg_value(input->value) : neap_arg_of(NEAP_ARG_NONE);
    }
    np_onnx_set(call, call->op->parameters->name, neap_arg_list(items, count));
}

static word next_operand(const neap_parameter **rest)
{
    while ((*rest)->name && (*rest)->kind != NEAP_OPERAND) {
        (*rest)++;
    }
    return whole((*rest)->name ? (*rest)++->name : "");
}

static void bind_inputs(np_onnx_call *call, const char *names)
{
    const neap_parameter *operands = call->op->parameters;
    for (size_t i = 0; i < call->node->inputs.count; i++) {
        word name = names ? next_word(&names, " ") : next_operand(&operands);
        const np_onnx_value *input = input_at(call, i);
        if (!input) {
            continue;
        }
        if (name.length == 0) {
            NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "%s does not take %zu inputs",
                         call->node->op_type, call->node->inputs.count);
        }
        bool unless_empty = name.text[name.length - 1] == '?';
        name.length -= unless_empty;
        if (!unless_empty || !is_empty(input->value)) {
            np_onnx_set(call, parameter_for(call, name)->name, neap_arg_value(input->value));
        }
    }
}

/* Also takes "bilinear" for "linear", as older opsets spell it. */
static neap_arg as_choice(const np_onnx_call *call, const neap_parameter *parameter, neap_arg arg)
{
    if (arg.kind == NEAP_ARG_LIST) {
        neap_arg *items = NP_NEW(call->importer->region, neap_arg, arg.as.list.count);
        for (size_t i = 0; i < arg.as.list.count; i++) {
            items[i] = as_choice(call, parameter, arg.as.list.items[i]);
        }
        return neap_arg_list(items, arg.as.list.count);
    }
    for (const char *rest = parameter->choices; arg.kind == NEAP_ARG_TEXT && *rest;) {
        word choice = next_word(&rest, "|");
        if (alike(choice, whole(arg.as.text)) ||
            (strncmp(arg.as.text, "bi", 2) == 0 && alike(choice, whole(arg.as.text + 2)))) {
            return neap_arg_text(
                np_region_substring(call->importer->region, choice.text, choice.length));
        }
    }
    return arg;
}

static neap_arg attribute_as(np_onnx_call *call, const neap_parameter *parameter,
                             const np_onnx_attribute *attribute)
{
    np_onnx_importer *importer = call->importer;
    if (attribute->kind == NP_ONNX_TENSOR) {
        np_onnx_tensor stored = np_onnx_attribute_tensor(attribute);
        neap_tensor *tensor =
            np_onnx_load_tensor(&stored, importer->site.file, &importer->loans, importer->graph);
        call->declared_type = tensor->spec.type;
        return neap_arg_value(np_onnx_share(importer, tensor));
    }
    neap_arg arg = np_onnx_attribute_arg(attribute);
    if (arg.kind == NEAP_ARG_NONE) {
        NP_ONNX_FAIL(importer, NEAP_ERROR_FORMAT, "the attribute '%s' is of the wrong kind",
                     attribute->name);
    }
    if (parameter->kind == NEAP_ATTRIBUTE_TYPE && arg.kind == NEAP_ARG_INT) {
        call->declared_type = np_onnx_type(arg.as.integer);
        return call->declared_type ? neap_arg_text(neap_type_name(call->declared_type))
                                   : neap_arg_of(NEAP_ARG_NONE);
    }
    if (parameter->kind == NEAP_ATTRIBUTE_BOOL && arg.kind == NEAP_ARG_INT) {
        return neap_arg_bool(arg.as.integer != 0);
    }
    if (arg.kind == NEAP_ARG_TEXT && !arg.as.text[0]) {
        return neap_arg_of(NEAP_ARG_NONE);
    }
    return parameter->choices ? as_choice(call, parameter, arg) : arg;
}

/* Empty for an attribute that is dropped, as are the notes of tools, which begin "__". */
static word renamed(const char *rules, const char *name)
{
    size_t length = strlen(name);
    for (word rule = next_word(&rules, " "); rule.length > 0; rule = next_word(&rules, " ")) {
        if (rule.length > length && strncmp(rule.text, name, length) == 0 &&
            rule.text[length] == '>') {
            return (word){rule.text + length + 1, rule.length - length - 1};
        }
    }
    return (word){name, strncmp(name, "__", 2) == 0 ? 0 : length};
}

static void bind_defaults(np_onnx_call *call, const char *rules)
{
    for (word rule = next_word(&rules, " "); rule.length > 0; rule = next_word(&rules, " ")) {
        size_t length = strcspn(rule.text, "=> ");
        int64_t value = 0;
        if (rule.text[length] == '=' &&
            np_parse_int(rule.text + length + 1, rule.length - length - 1, &value)) {
            np_onnx_set(call, parameter_for(call, (word){rule.text, length})->name,
                        neap_arg_int(value));
        }
    }
}

static void bind_attributes(np_onnx_call *call, const char *rules)
{
    bind_defaults(call, rules);
    for (size_t i = 0; i < call->node->attributes.count; i++) {
        const np_onnx_attribute *attribute = &call->node->attributes.items[i];
        word name = renamed(rules, attribute->name);
        if (name.length > 0) {
            const neap_parameter *parameter = parameter_for(call, name);
            np_onnx_set(call, parameter->name, attribute_as(call, parameter, attribute));
        }
    }
}

neap_arg np_onnx_attribute_or(const np_onnx_call *call, const char *name, neap_arg fallback)
{
    const np_onnx_attribute *attribute = np_onnx_find_attribute(&call->node->attributes, name);
    neap_arg arg = attribute ? np_onnx_attribute_arg(attribute) : fallback;
    if (arg.kind != fallback.kind) {
        NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "the attribute '%s' is of the wrong kind",
                     name);
    }
    return arg;
}

static neap_values add(np_onnx_call *call, const np_op *op, const neap_arg *args, size_t count)
{
    np_onnx_importer *importer = call->importer;
    np_trap *trap = importer->region->trap;
    neap_values results;
    np_check(trap, np_graph_add(importer->graph, op, args, count, &importer->site, &results,
                                trap->error));
    return results;
}

neap_values np_onnx_add(np_onnx_call *call)
{
    return add(call, call->op, call->args, call->arg_count);
}

neap_values np_onnx_add_other(np_onnx_call *call, const char *operation, const neap_arg *args,
                              size_t count)
{
    return add(call, np_op_find(operation), args, count);
}

static neap_type output_type(const np_onnx_call *call, const char *types, size_t index)
{
    if (call->declared_type) {
        return call->declared_type;
    }
    char code = types[np_least((int64_t)index, (int64_t)strlen(types) - 1)];
    if (np_is_digit(code)) {
        neap_type type = np_onnx_input_type(call, (size_t)(code - '0'));
        return type ? type : NEAP_U8; /* as for a zero point that is left out */
    }
    static const char codes[] = "builf";
    static const neap_type coded[] = {NEAP_BOOL, NEAP_U8, NEAP_I32, NEAP_I64, NEAP_F32};
    return coded[strchr(codes, code) - codes];
}

static void bind_outputs(const np_onnx_call *call, const char *types, neap_values results)
{
    const np_onnx_names *outputs = &call->node->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        if (!outputs->items[i][0]) {
            continue;
        }
        if (i >= results.count) {
            NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "%s does not give %zu outputs here",
                         call->node->op_type, outputs->count);
        }
        np_onnx_value *output = np_onnx_find_value(call->importer, outputs->items[i]);
        output->value = results.items[i];
        np_trap *trap = call->importer->region->trap;
        np_check(trap, neap_graph_label(call->importer->graph, outputs->items[i], output->value,
                                        trap->error));
        output->type = output->value->certainty == NP_UNKNOWN ? output_type(call, types, i)
                                                              : output->value->type;
    }
}

void np_onnx_import_node(np_onnx_importer *importer, const np_onnx_node *node)
{
    const np_onnx_operator *row = np_onnx_find_operator(importer, node);
    np_onnx_call call = {importer, node, np_op_find(row->operation)};
    bind_attributes(&call, row->attributes);
    if (call.op->parameters->kind == NEAP_OPERANDS) {
        bind_all_inputs(&call);
    } else {
        /* Resize gained its roi in opset 11. */
        bool lacks_roi = node->opset < 11 && strcmp(node->op_type, "Resize") == 0;
        bind_inputs(&call, lacks_roi ? "x scales" : row->inputs);
    }
    bind_outputs(&call, row->types ? row->types : "0",
                 row->convert ? row->convert(&call) : np_onnx_add(&call));
}
