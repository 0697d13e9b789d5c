/* Turns a model that has been read into a graph. */
#ifndef NP_FORMATS_ONNX_IMPORTER_H
#define NP_FORMATS_ONNX_IMPORTER_H

#include "formats/onnx/model.h"
#include "graph/graph.h"

/* What a name in the model stands for. It comes from exactly one of the first three. */
typedef struct np_onnx_value {
    const np_onnx_input *input;
    const np_onnx_tensor *initializer;
    const np_onnx_node *node;

    /* Set once imported. The graph may not know the type before a plan, but ONNX's rules do. */
    const neap_value *value;
    neap_type type;
} np_onnx_value;

typedef struct np_onnx_importer {
    np_region *region;
    neap_site site; /* where errors and new nodes are placed */
    np_onnx_model model;
    np_table values;
    np_table operators;
    np_table loans;
    neap_tensor *file; /* where initializers may stay, or NULL */
    neap_graph *graph;
} np_onnx_importer;

#define NP_ONNX_FAIL(importer, code, ...) np_raise((importer)->region->trap, code, __VA_ARGS__)

/* Raises one error that lists every node and input that needs what Neap lacks, if any does. */
void np_onnx_check_support(np_onnx_importer *importer);

/* Adds a node whose inputs are all imported, apart from initializers. */
void np_onnx_import_node(np_onnx_importer *importer, const np_onnx_node *node);

/* Fails if nothing has that name. */
np_onnx_value *np_onnx_find_value(np_onnx_importer *importer, const char *name);

/* The same, and an initializer is loaded on its first use. */
const np_onnx_value *np_onnx_use_value(np_onnx_importer *importer, const char *name);

/* A constant that shares the tensor. */
const neap_value *np_onnx_share(np_onnx_importer *importer, neap_tensor *tensor);

#endif
