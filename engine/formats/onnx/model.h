/* The parts of an ONNX file that inference needs. Absent text is empty. Tensors and attributes
 * point into the file, and are decoded only when they are used. */
#ifndef NP_FORMATS_ONNX_MODEL_H
#define NP_FORMATS_ONNX_MODEL_H

#include "base/table.h"
#include "formats/onnx/wire.h"
#include <neap/graph.h>

enum { NP_ONNX_FIRST_OPSET = 9, NP_ONNX_LAST_OPSET = 27 };

typedef NP_LIST(const char *) np_onnx_names;

typedef struct np_onnx_tensor {
    const char *name;
    int64_t data_type;
    bool sparse;
    np_wire message;
    size_t raw_bytes; /* of elements that lie there as in memory */
} np_onnx_tensor;

/* The numbers are those of the file. */
typedef enum np_onnx_attribute_kind {
    NP_ONNX_FLOAT = 1,
    NP_ONNX_INT = 2,
    NP_ONNX_STRING = 3,
    NP_ONNX_TENSOR = 4,
    NP_ONNX_FLOATS = 6,
    NP_ONNX_INTS = 7,
    NP_ONNX_STRINGS = 8
} np_onnx_attribute_kind;

typedef struct np_onnx_attribute {
    const char *name;
    const char *reference; /* inside a function, the attribute of the call that gives the value */
    int64_t kind;
    np_wire message;
} np_onnx_attribute;

typedef NP_LIST(np_onnx_attribute) np_onnx_attributes;

typedef struct np_onnx_node {
    const char *name; /* or that of its first output */
    const char *op_type;
    const char *domain; /* empty for ONNX's own */
    const char *overload;
    int64_t opset;
    np_onnx_names inputs, outputs; /* one that is left out is empty */
    np_onnx_attributes attributes;
} np_onnx_node;

typedef NP_LIST(np_onnx_node) np_onnx_nodes;

typedef struct np_onnx_input {
    const char *name;
    bool is_tensor;
    int64_t data_type;
    int64_t rank; /* NEAP_ANY_RANK, or possibly beyond what `shape` holds */
    neap_dimension shape[NEAP_MAX_RANK];
} np_onnx_input;

typedef struct np_onnx_opset {
    const char *domain;
    int64_t version;
} np_onnx_opset;

typedef NP_LIST(np_onnx_opset) np_onnx_opsets;

typedef struct np_onnx_function {
    const char *name, *domain, *overload;
    np_onnx_names inputs, outputs;
    np_onnx_attributes defaults;
    np_onnx_nodes nodes;
    np_onnx_opsets opsets;
} np_onnx_function;

typedef struct np_onnx_model {
    const char *name;
    np_onnx_nodes nodes;
    NP_LIST(np_onnx_tensor) initializers;
    NP_LIST(np_onnx_input) inputs;
    np_onnx_names outputs;
    np_onnx_opsets opsets;
    NP_LIST(np_onnx_function) functions;
} np_onnx_model;

/* Refuses a file with too many nodes, without the cost of reading them. */
void np_onnx_count_nodes(np_wire file, const neap_limits *limits);

np_onnx_model np_onnx_read_model(np_wire file);

/* Gives each node its opset, and replaces calls of the model's own functions by their nodes. */
void np_onnx_expand(np_region *region, np_onnx_model *model, const neap_limits *limits);

/* NULL if the node has none of that name. */
const np_onnx_attribute *np_onnx_find_attribute(const np_onnx_attributes *attributes,
                                                const char *name);

/* A number, text or a list of them. NEAP_ARG_NONE for any other kind. */
neap_arg np_onnx_attribute_arg(const np_onnx_attribute *attribute);

/* Of an attribute of the kind NP_ONNX_TENSOR. */
np_onnx_tensor np_onnx_attribute_tensor(const np_onnx_attribute *attribute);

np_onnx_attribute np_onnx_read_attribute(np_wire message);
np_onnx_tensor np_onnx_read_tensor(np_wire message);

/* NEAP_NO_TYPE for a type that Neap lacks. */
neap_type np_onnx_type(int64_t data_type);
const char *np_onnx_type_name(int64_t data_type);

/* Where its elements lie, if they are stored as in memory, and fit the tensor's spec; or NULL. */
const unsigned char *np_onnx_raw_elements(const np_onnx_tensor *tensor, neap_spec *spec);

/* The elements, in a tensor that the message's region holds. External data is read from beside
 * `path`, and noted among the graph's files. */
neap_tensor *np_onnx_load_tensor(const np_onnx_tensor *tensor, const char *path, np_table *loans,
                                 neap_graph *graph);

#endif
