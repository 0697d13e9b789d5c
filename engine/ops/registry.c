#include "ops/registry.h"

#include "base/error.h"
#include "ops/own.h"

static const struct {
    const np_op_table *table;
    const char *family;
} tables[] = {
#define LIST(table, family) {&np_ops_##table, family},
    NP_OP_TABLES(LIST)
#undef LIST
};

size_t neap_operation_count(void)
{
    size_t count = 0;
    for (size_t t = 0; t < NP_COUNT(tables); t++) {
        count += tables[t].table->count;
    }
    return count;
}

const neap_operation *neap_operation_at(size_t index)
{
    for (size_t t = 0; t < NP_COUNT(tables); index -= tables[t++].table->count) {
        if (index < tables[t].table->count) {
            return &tables[t].table->ops[index].about;
        }
    }
    return NULL;
}

const char *neap_operation_family(const neap_operation *operation)
{
    for (size_t t = 0; t < NP_COUNT(tables); t++) {
        for (size_t i = 0; i < tables[t].table->count; i++) {
            if (operation == &tables[t].table->ops[i].about) {
                return tables[t].family;
            }
        }
    }
    return "own";
}

const np_op *np_op_find(const char *name)
{
    for (size_t t = 0; t < NP_COUNT(tables); t++) {
        const np_op_table *table = tables[t].table;
        for (size_t i = 0; i < table->count; i++) {
            const char *known = table->ops[i].about.name;
            if ((*name | ('a' - 'A')) == *known && np_same_word(known, name)) {
                return &table->ops[i];
            }
        }
    }
    return NULL;
}

const np_op *np_op_find_in(const neap_context *context, const char *name)
{
    const np_op *op = np_op_find(name);
    return op || !context ? op : np_catalogue_find(context->operations, name);
}

const neap_operation *neap_context_operation_at(const neap_context *context, size_t index)
{
    const neap_operation *built_in = neap_operation_at(index);
    return built_in || !context
               ? built_in
               : np_catalogue_at(context->operations, index - neap_operation_count());
}

static neap_status refuse_name(const neap_context *context, const char *name, const neap_site *site,
                               neap_error *error)
{
    np_suggestion suggestion = {.word = name};
    const neap_operation *known;
    for (size_t i = 0; (known = neap_context_operation_at(context, i)); i++) {
        np_suggest(&suggestion, known->name);
    }
    return neap_error_set(error, NEAP_ERROR_NAME, site, "unknown operation '%.80s'%s", name,
                          suggestion.text);
}

neap_status neap_context_operation_find(const neap_context *context, const char *name,
                                        const neap_operation **operation, neap_error *error)
{
    const np_op *op = np_op_find_in(context, name);
    if (!op) {
        return refuse_name(context, name, NULL, error);
    }
    *operation = &op->about;
    return NEAP_OK;
}

neap_status neap_operation_find(const char *name, const neap_operation **operation,
                                neap_error *error)
{
    return neap_context_operation_find(NULL, name, operation, error);
}

const neap_parameter *neap_operation_parameter(const neap_operation *operation, size_t index)
{
    const neap_parameter *parameter = ((const np_op *)operation)->parameters;
    for (; parameter->name && index > 0; index--) {
        parameter++;
    }
    return parameter->name ? parameter : NULL;
}

const char *neap_parameter_kind_name(neap_parameter_kind kind)
{
    static const char *const kinds[] = {
        [NEAP_OPERAND] = "operand",         [NEAP_OPERANDS] = "operands",
        [NEAP_ATTRIBUTE_BOOL] = "bool",     [NEAP_ATTRIBUTE_INT] = "int",
        [NEAP_ATTRIBUTE_FLOAT] = "float",   [NEAP_ATTRIBUTE_INTS] = "ints",
        [NEAP_ATTRIBUTE_FLOATS] = "floats", [NEAP_ATTRIBUTE_TYPE] = "type",
        [NEAP_ATTRIBUTE_CHOICE] = "choice", [NEAP_ATTRIBUTE_CHOICES] = "choices",
        [NEAP_ATTRIBUTE_TEXT] = "text",     [NEAP_ATTRIBUTE_SLICE] = "slice",
        [NEAP_ATTRIBUTE_GRAPH] = "graph"};
    return (unsigned)kind < NP_COUNT(kinds) ? kinds[kind] : "?";
}

neap_status np_op_add(neap_graph *graph, const np_op *op, const neap_arg *args, size_t count,
                      const neap_site *site, neap_values *results, neap_error *error)
{
    const np_own_op *own = np_op_as_own(op);
    if (!own) {
        return np_graph_add(graph, op, args, count, site, results, error);
    }
    neap_graph_retain(graph); /* a callback may release it */
    neap_status status = own->definition.build
                             ? np_own_build(graph, own, args, count, site, results, error)
                             : np_graph_add(graph, op, args, count, site, results, error);
    if (status == NEAP_OK && atomic_load(&graph->references) == 1) {
        status = neap_error_set(error, NEAP_ERROR_CALLBACK, NULL,
                                "%s: its callback released the graph", op->about.name);
    }
    neap_graph_release(graph);
    return status;
}

neap_status neap_graph_add(neap_graph *graph, const char *operation, const neap_arg *args,
                           size_t count, const neap_site *site, neap_values *results,
                           neap_error *error)
{
    const np_op *op = np_op_find_in(graph->context, operation);
    return op ? np_op_add(graph, op, args, count, site, results, error)
              : refuse_name(graph->context, operation, site, error);
}
