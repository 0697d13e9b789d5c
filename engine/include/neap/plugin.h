/* The host's own operations and back ends. Once defined on a context, they go by name like the
 * built-in ones: in its graphs, in YAML, in immediate calls, and as a pipeline's `device`. */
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

/* A tensor in a device's memory. */
typedef struct neap_view {
    neap_spec spec;

    /* In elements. An operand's may be anything, 0 and negative too, and are known from `compile`
     * on. A result is row-major, and shares no memory with an operand. */
    int64_t strides[NEAP_MAX_RANK];
    neap_buffer buffer; /* of the first element; known only to `run` */
    bool is_passed;     /* from one link of a chain to the next, so it has no buffer */
} neap_view;

/* One of the few things that every operation is lowered to. docs/devices.md lists them. */
typedef struct neap_primitive {
    const char *name;      /* "matmul", "add", "tanh", "reduce_sum", ... */
    const neap_site *site; /* of the user's node */
    const neap_view *operands;
    size_t operand_count;
    neap_view result;
    const neap_arg *attributes;
    size_t attribute_count;
} neap_primitive;

/* Copies at least one byte. The buffers do not overlap. */
typedef neap_status neap_copy_function(void *user, const neap_buffer *to, const neap_buffer *from,
                                       size_t bytes, neap_error *error);

/* One device and the code that drives it. Its functions may be called from any thread, several at
 * once, and fail as an operation's do. `copy` and `run` may just queue their work, if it is done in
 * order, and is over when `wait` returns. What they are given lasts only for the call, apart from
 * the memory itself. */
typedef struct neap_backend {
    size_t size;
    const char *name; /* the device is NAME:INDEX */
    int index;
    const char *description;
    neap_device_kind kind; /* any but the CPU */
    int priority;          /* OpenCL has 10, and CUDA 20 */
    size_t memory_bytes;   /* 0 leaves it to `allocate` and the context's limit */

    /* Behind a pool, so a warm run calls neither. Memory must be aligned for any element. */
    neap_status (*allocate)(void *user, size_t bytes, void **handle, neap_error *error);
    void (*release)(void *user, void *handle);

    /* To the device from the CPU, back again, and within the device. */
    neap_copy_function *copy;

    /* Sleeps until all work so far is done; or, given `is_done`, only says whether it is. NULL if
     * no work is ever queued. */
    neap_status (*wait)(void *user, bool *is_done, neap_error *error);

    /* For a range of shapes, this and the next two see the greatest sizes. */
    bool (*supports)(void *user, const neap_primitive *primitive);

    /* Whether it runs a chain of supported primitives as one. Each of them is all that reads the
     * one before it, and the chain without its last has been accepted. NULL fuses nothing. */
    bool (*fuses)(void *user, const neap_primitive *chain, size_t count);

    /* Once for each chain of a plan. Both may be NULL. */
    neap_status (*compile)(void *user, const neap_primitive *chain, size_t count, void **kernel,
                           neap_error *error);
    void (*release_kernel)(void *user, void *kernel);

    /* Writes every element of the last result, of which there is at least one. */
    neap_status (*run)(void *user, void *kernel, const neap_primitive *chain, size_t count,
                       neap_error *error);

    void *user;
    void (*close)(void *user); /* called once, with the context's end, unless defining fails */
} neap_backend;

/* Copies the definition. The device is there for the context, its parent and all derived ones. */
NEAP_API neap_status neap_backend_define(neap_context *context, const neap_backend *backend,
                                         neap_error *error);

/* Registers a way to copy from one device to another, for plans made from now on. Both are idle
 * when it is called, and it is done when it returns. Without one, data passes through the CPU. */
NEAP_API neap_status neap_transfer_define(neap_context *context, const char *from, const char *to,
                                          neap_copy_function *copy, void *user, neap_error *error);

#endif
