/* How ONNX's operators map onto operations. */
#ifndef NP_FORMATS_ONNX_OPERATORS_H
#define NP_FORMATS_ONNX_OPERATORS_H

#include "formats/onnx/importer.h"

typedef struct np_onnx_call np_onnx_call;

/* An attribute goes to the parameter of the same name, whatever its case and underscores. So an
 * attribute that became an input in a later opset needs no rule of its own. */
typedef struct np_onnx_operator {
    const char *name;
    const char *operation;

    /* The parameter for each input, separated by spaces; NULL for the operands in order. After a
     * name, ? leaves out an empty tensor. */
    const char *inputs;

    /* Exceptions, separated by spaces: "old>new" renames, "old>" drops, "name=1" is a default. */
    const char *attributes;

    /* A character for each output's type, of which the last repeats: that of the input with this
     * digit, or bool, u8, i32, i64 (l) or f32. NULL is "0". An attribute that has a type wins. */
    const char *types;

    /* Adds the nodes, where the one operation is not enough. */
    neap_values (*convert)(np_onnx_call *call);
} np_onnx_operator;

/* A node with its inputs and attributes as the operation's named arguments. */
struct np_onnx_call {
    np_onnx_importer *importer;
    const np_onnx_node *node;
    const np_op *op;
    neap_arg args[NP_MAX_PARAMETERS];
    size_t arg_count;
    neap_type declared_type; /* by an attribute */
};

void np_onnx_index_operators(np_onnx_importer *importer);

/* NULL if Neap lacks it. */
const np_onnx_operator *np_onnx_find_operator(const np_onnx_importer *importer,
                                              const np_onnx_node *node);

/* The argument, without its name; NEAP_ARG_NONE if it is absent. */
neap_arg np_onnx_get(const np_onnx_call *call, const char *name);
void np_onnx_set(np_onnx_call *call, const char *name, neap_arg arg);

/* NEAP_NO_TYPE for an input that is left out. */
neap_type np_onnx_input_type(const np_onnx_call *call, size_t index);

/* An attribute of the node itself. It fails if that is not of the fallback's kind. */
neap_arg np_onnx_attribute_or(const np_onnx_call *call, const char *name, neap_arg fallback);

/* Adds the call's own operation; or another, with arguments by position or name. */
neap_values np_onnx_add(np_onnx_call *call);
neap_values np_onnx_add_other(np_onnx_call *call, const char *operation, const neap_arg *args,
                              size_t count);

/* The conversions, in conversions.c. */
neap_values np_onnx_batch_normalization(np_onnx_call *call);
neap_values np_onnx_clip(np_onnx_call *call);
neap_values np_onnx_constant(np_onnx_call *call);
neap_values np_onnx_dft(np_onnx_call *call);
neap_values np_onnx_div(np_onnx_call *call);
neap_values np_onnx_dropout(np_onnx_call *call);
neap_values np_onnx_group_normalization(np_onnx_call *call);
neap_values np_onnx_identity(np_onnx_call *call);
neap_values np_onnx_keep_type(np_onnx_call *call);
neap_values np_onnx_pow(np_onnx_call *call);
neap_values np_onnx_resize(np_onnx_call *call);
neap_values np_onnx_softmax(np_onnx_call *call);
neap_values np_onnx_split(np_onnx_call *call);
neap_values np_onnx_through_f64(np_onnx_call *call);

#endif
