/* The host's own operations. Once defined on a context, they go by name like the built-in ones: in
 * its graphs, in YAML, and in immediate calls. */
#ifndef NEAP_PLUGIN_H
#define NEAP_PLUGIN_H

#include <neap/neap.h>

#define NEAP_MAX_PARAMETERS 24
#define NEAP_MAX_RESULTS 16

/* One use of an operation. It is valid until the callback returns. */
typedef struct neap_call {
    void *user;
    const neap_operation *operation;
    const neap_site *site;

    /* One per parameter, in order, with the defaults filled in. An optional one that was left out
     * is NEAP_ARG_NONE. Types and choices are text.
     * For `build` they can be passed on: any of them may be a value, and an operand is as it was
     * given. For `shape` and `run`, an attribute has exactly its declared kind, and an operand is
     * an integer, its position in `operands`; a list of operands is a list of those. */
    const neap_arg *args;
    size_t count;

    size_t operand_count; /* of `shape` and `run` */
    size_t result_count;
} neap_call;

/* It has either `build`, or `run` and perhaps `shape`. A callback that fails returns a status and
 * may fill `error`, which is never NULL; the engine adds the node's place. It must return, and not
 * leave by longjmp or an exception. It may call into Neap, but finds its own pipeline busy. */
typedef struct neap_definition {
    size_t size;
    const char *name; /* letters, digits and '_' */
    const char *help;
    const char *results; /* names separated by '|'; NULL for one result */
    const neap_parameter *parameters;
    size_t parameter_count;

    /* Adds nodes to `graph`, which fuse like any others, and gives one value per result. They stay
     * in the graph, unused, if it fails. */
    neap_status (*build)(const neap_call *call, neap_graph *graph, const neap_value **results,
                         neap_error *error);

    /* Gives the results' types and shapes, on the thread that adds the node or makes a plan. They
     * start as copies of the first operand's, and stay so if there is no rule. */
    neap_status (*shape)(const neap_call *call, const neap_spec *operands, neap_spec *results,
                         neap_error *error);

    /* Writes every element of the results, once in each run that needs one of them. The tensors
     * are contiguous, the operands read-only, and all are valid only until it returns. */
    neap_status (*run)(const neap_call *call, neap_tensor *const *operands,
                       neap_tensor *const *results, neap_error *error);

    bool on_caller;     /* `run` is called only inside run, step, done or wait, on that thread */
    bool keeps_tensors; /* `run` gets copies, which it may retain; the results start as zeros */
    bool replaces;      /* an earlier own operation of this name, for nodes added from now on */

    void *user;
    void (*release)(void *user); /* called once, on pruning or with the context's end, unless
                                    defining fails */
} neap_definition;

/* Copies the definition. Contexts derived from this one see it too. Any thread may call it.
 * `operation`, unless NULL, receives a description that lives as long as the context. */
NEAP_API neap_status neap_operation_define(neap_context *context, const neap_definition *definition,
                                           const neap_operation **operation, neap_error *error);

/* Frees the context's replaced definitions that no graph or pipeline uses, and calls `release` for
 * those and for any replaced `build`. Their descriptions end with them. Meanwhile, no other call
 * may define, find or add an operation of this context. */
NEAP_API void neap_operations_prune(neap_context *context);

#endif
