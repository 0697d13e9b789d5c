/* Writes a graph as YAML. */
#ifndef NP_FORMATS_YAML_WRITER_H
#define NP_FORMATS_YAML_WRITER_H

#include "base/text.h"
#include "graph/graph.h"
#include <neap/files.h>

/* The anchor of the path of the file that holds the large tensors. */
#define NP_YAML_TENSORS "tensors"

/* More elements than this go into that file. */
#define NP_YAML_MOST_ELEMENTS 16

/* Whether a constant comes back from bare numbers. Empty lists would hide axes and the type. */
static inline bool np_yaml_is_bare_literal(const np_node *node)
{
    return node->is_literal && node->tensor->count > 0 &&
           node->tensor->count <= NP_YAML_MOST_ELEMENTS;
}

typedef struct np_yaml_writer {
    const neap_graph *graph;
    np_region *region;
    np_text text; /* from the title on */
    /* Of a graph that is an attribute. The outermost has the tensors. */
    struct np_yaml_writer *outer;
    NP_LIST(neap_named_tensor) tensors;
    np_table tensor_keys;

    np_table graph_names;           /* by address */
    np_table taken;                 /* names */
    struct np_yaml_naming *namings; /* by the index of a node's first result */
} np_yaml_writer;

void np_yaml_write(np_yaml_writer *writer);

/* Decides which nodes are written inside another's expression, and names the others. */
void np_yaml_name_nodes(np_yaml_writer *writer);

/* NULL for a node that is written inside another. */
const char *np_yaml_node_name(const np_yaml_writer *writer, const np_node *node);

/* Its own name, or that of the node that it is written inside. */
const char *np_yaml_expression_name(const np_yaml_writer *writer, const np_node *node);

void np_yaml_write_silence(np_yaml_writer *writer);

/* An operation's expression, and the text of an output that is this value. */
void np_yaml_write_call(const np_yaml_writer *writer, np_text *out, const np_node *node);
const char *np_yaml_output_text(const np_yaml_writer *writer, const neap_value *value);

#endif
