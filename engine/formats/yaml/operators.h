/* The operators of expressions, with Lua's precedence. */
#ifndef NP_FORMATS_YAML_OPERATORS_H
#define NP_FORMATS_YAML_OPERATORS_H

#include <neap/operation.h>

typedef enum np_precedence {
    NP_BINDS_ANY,
    NP_BINDS_OR,
    NP_BINDS_AND,
    NP_BINDS_COMPARISON,
    NP_BINDS_SUM,
    NP_BINDS_PRODUCT,
    NP_BINDS_UNARY,
    NP_BINDS_POWER, /* the only one that groups to the right */
    NP_BINDS_ATOM
} np_precedence;

typedef struct np_operator {
    const char *symbol;
    const char *operation;
    np_precedence precedence;

    /* Between literals. NULL where the engine does the work, or where integers give a float. */
    double (*on_floats)(double a, double b);
    int64_t (*on_integers)(int64_t a, int64_t b);
} np_operator;

/* Both give NULL if there is none. */
const np_operator *np_operator_find(const char *symbol, bool is_unary);
const np_operator *np_operator_of(const char *operation);

/* Computes arithmetic between numbers as Lua does, so that the result is a literal too. Gives
 * NEAP_ARG_NONE for anything else. A unary operator takes its operand as both. */
neap_arg np_operator_fold(const np_operator *sign, neap_arg a, neap_arg b);

#endif
