/* The operations, as their descriptors present them, and the arguments of a call to one. */
#ifndef NEAP_OPERATION_H
#define NEAP_OPERATION_H

#include <neap/tensor.h>

/* One result of a graph's node. It belongs to its graph and lives as long. */
typedef struct neap_value neap_value;

typedef enum neap_arg_kind {
    NEAP_ARG_NONE = 0, /* leaves an optional position out */
    NEAP_ARG_VALUE = 1,
    NEAP_ARG_TENSOR = 2, /* in a graph, its contents are copied */
    NEAP_ARG_BOOL = 3,
    NEAP_ARG_INT = 4,
    NEAP_ARG_FLOAT = 5,
    NEAP_ARG_TEXT = 6,
    NEAP_ARG_LIST = 7,
    NEAP_ARG_GRAPH = 8
} neap_arg_kind;

/* Arguments without a name take the operation's positions in order. Numbers and nested lists of
 * numbers are literals: as operands, they take the type of the tensor beside them. An attribute
 * also takes a value that is known when a plan is made, such as a param or a dimension, and text
 * where an integer belongs names a dimension. */
typedef struct neap_arg {
    const char *name;
    neap_arg_kind kind;
    union {
        const neap_value *value;
        neap_tensor *tensor;
        bool boolean;
        int64_t integer;
        double number;
        const char *text;
        struct neap_graph *graph;
        struct {
            const struct neap_arg *items;
            size_t count;
        } list;
    } as;
} neap_arg;

typedef enum neap_parameter_kind {
    NEAP_OPERAND = 0,
    NEAP_OPERANDS = 1, /* a list of operands */
    NEAP_ATTRIBUTE_BOOL = 2,
    NEAP_ATTRIBUTE_INT = 3,
    NEAP_ATTRIBUTE_FLOAT = 4,
    NEAP_ATTRIBUTE_INTS = 5,   /* one number stands for a list of one */
    NEAP_ATTRIBUTE_FLOATS = 6, /* likewise */
    NEAP_ATTRIBUTE_TYPE = 7,
    NEAP_ATTRIBUTE_CHOICE = 8,
    NEAP_ATTRIBUTE_CHOICES = 9, /* a list of choices */
    NEAP_ATTRIBUTE_TEXT = 10,
    NEAP_ATTRIBUTE_SLICE = 11, /* NumPy's notation as text, or integers */
    NEAP_ATTRIBUTE_GRAPH = 12
} neap_parameter_kind;

/* One operand or attribute of an operation. */
typedef struct neap_parameter {
    const char *name;
    neap_parameter_kind kind;
    const char *fallback; /* the default as text; "" if optional without one; NULL if required */
    const char *choices;  /* separated by '|' */
    const char *help;
} neap_parameter;

typedef struct neap_operation {
    const char *name;
    const char *help;
    const char *results; /* names separated by '|'; NULL for one result; "*" for any number */
} neap_operation;

/* The built-in operations come family by family. All of this is constant data, for any thread. */
NEAP_API size_t neap_operation_count(void);
NEAP_API const neap_operation *neap_operation_at(size_t index);
NEAP_API const char *neap_operation_family(const neap_operation *operation);

/* Matches in any letter case. The error suggests a similar name. */
NEAP_API neap_status neap_operation_find(const char *name, const neap_operation **operation,
                                         neap_error *error);

/* The same with the context's own operations, which come last, in the family "own". The list ends
 * with NULL. */
NEAP_API const neap_operation *neap_context_operation_at(const neap_context *context, size_t index);
NEAP_API neap_status neap_context_operation_find(const neap_context *context, const char *name,
                                                 const neap_operation **operation,
                                                 neap_error *error);

/* NULL past the last one. */
NEAP_API const neap_parameter *neap_operation_parameter(const neap_operation *operation,
                                                        size_t index);

/* "operand", "ints" and so on. */
NEAP_API const char *neap_parameter_kind_name(neap_parameter_kind kind);

static inline neap_arg neap_arg_of(neap_arg_kind kind)
{
    neap_arg arg = {NULL, kind, {NULL}};
    return arg;
}

#define NEAP_ARG_MAKER(function, tag, type, field) \
    static inline neap_arg function(type field)    \
    {                                              \
        neap_arg arg = neap_arg_of(tag);           \
        arg.as.field = field;                      \
        return arg;                                \
    }
NEAP_ARG_MAKER(neap_arg_value, NEAP_ARG_VALUE, const neap_value *, value)
NEAP_ARG_MAKER(neap_arg_tensor, NEAP_ARG_TENSOR, neap_tensor *, tensor)
NEAP_ARG_MAKER(neap_arg_bool, NEAP_ARG_BOOL, bool, boolean)
NEAP_ARG_MAKER(neap_arg_int, NEAP_ARG_INT, int64_t, integer)
NEAP_ARG_MAKER(neap_arg_float, NEAP_ARG_FLOAT, double, number)
NEAP_ARG_MAKER(neap_arg_text, NEAP_ARG_TEXT, const char *, text)
NEAP_ARG_MAKER(neap_arg_graph, NEAP_ARG_GRAPH, struct neap_graph *, graph)
#undef NEAP_ARG_MAKER

static inline neap_arg neap_arg_list(const neap_arg *items, size_t count)
{
    neap_arg arg = neap_arg_of(NEAP_ARG_LIST);
    arg.as.list.items = items;
    arg.as.list.count = count;
    return arg;
}

static inline neap_arg neap_arg_named(const char *name, neap_arg arg)
{
    arg.name = name;
    return arg;
}

#endif
