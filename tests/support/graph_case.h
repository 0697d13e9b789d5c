/* A random graph, with the type and shape that each node should have, and what a plain loop needs
 * to compute it. */
#ifndef TESTS_SUPPORT_GRAPH_CASE_H
#define TESTS_SUPPORT_GRAPH_CASE_H

#include "support/test.h"

enum { MOST_NODES = 128, MOST_OPERANDS = 4, MOST_ATTRIBUTES = 4, MOST_ITEMS = 32, MOST_TAPS = 225 };

typedef enum node_kind {
    NODE_INPUT,
    NODE_PARAM,
    NODE_CONSTANT,
    NODE_LITERAL,
    NODE_DIMENSION,
    NODE_MAP, /* this and the rest are operations */
    NODE_VIEW,
    NODE_JOIN,
    NODE_PAD,
    NODE_GATHER,
    NODE_REDUCE,
    NODE_SOFTMAX,
    NODE_STENCIL
} node_kind;

typedef enum border_rule { BORDER_REFLECT, BORDER_EDGE, BORDER_WRAP, BORDER_CONSTANT } border_rule;

/* They are grouped by the types that they take and give. */
/* clang-format off */
#define CASE_MAPS(X)                                                                    \
    X(add) X(mul) X(min) X(max) X(sub) X(floor_div) X(mod) X(pow) X(div)                \
    X(lt) X(le) X(gt) X(eq) X(ne) X(logical_and) X(logical_or) X(bitwise_and)           \
    X(bitwise_xor) X(neg) X(abs) X(relu) X(floor) X(round) X(sqrt) X(exp) X(log)        \
    X(tanh) X(sigmoid) X(sin) X(erf) X(logical_not) X(cast) X(where)
/* clang-format on */

typedef enum map_rule {
#define ENUMERATE(name) MAP_##name,
    CASE_MAPS(ENUMERATE)
#undef ENUMERATE
} map_rule;

/* Fusion "max" may rewrite these, which changes bits only where they round. */
static inline bool is_scaling(map_rule map)
{
    return map == MAP_mul || map == MAP_div;
}

typedef enum cast_rule { CAST_ZERO, CAST_NEAREST, CAST_DOWN, CAST_UP, CAST_SATURATE } cast_rule;

/* Also for stencils, which are weighted sums or extremes. */
typedef enum fold_rule { FOLD_SUM, FOLD_MEAN, FOLD_MIN, FOLD_MAX, FOLD_PRODUCT } fold_rule;

typedef struct case_node {
    node_kind kind;
    neap_spec spec;
    const char *operation;
    struct case_node *operands[MOST_OPERANDS];
    int operand_count;
    neap_arg attributes[MOST_ATTRIBUTES]; /* for a literal, the number */
    int attribute_count;
    neap_arg items[MOST_ITEMS]; /* of the attributes that are lists */
    int item_count;
    int result; /* which of the operation's results it is */
    bool is_output;

    map_rule map;
    cast_rule cast;
    neap_type common; /* what a map's operands promote to */
    int64_t offset;   /* a view's first element, or the count of padding before the operand */
    int64_t strides[NEAP_MAX_RANK];
    int axis;
    unsigned axes; /* those reduced; or those of an input that have names */
    fold_rule fold;
    border_rule border; /* also what a gather does with an index out of range */
    int height, width;
    double weights[MOST_TAPS];

    neap_tensor *values; /* given for leaves, and otherwise found by a run without fusion */
    bool rewritable;     /* fusion "max" may change its bits */
} case_node;

typedef struct graph_case {
    neap_context *context;
    uint64_t seed;
    case_node nodes[MOST_NODES]; /* each after its operands */
    int count;
} graph_case;

static inline int64_t spec_span(const neap_spec *spec, int first, int end)
{
    int64_t count = 1;
    for (int axis = first; axis < end; axis++) {
        count *= spec->shape[axis];
    }
    return count;
}

static inline int64_t spec_count(const neap_spec *spec)
{
    return spec_span(spec, 0, spec->rank);
}

/* For bool and the integers. */
int64_t lowest_of(neap_type type);
int64_t highest_of(neap_type type);

/* Changes the two if NEAP_RANDOM_GRAPHS is set. */
void choose_random_graphs(uint64_t *count, uint64_t *first);

void generate_graph(graph_case *c, neap_context *context, uint64_t seed);
void release_graph_case(graph_case *c);
void print_graph_case(const graph_case *c);

/* What the reference expects of one element. A long double holds every element exactly. */
typedef struct expectation {
    long double value;
    long double tolerance;
    bool rewritable;
} expectation;

long double node_element(const case_node *node, int64_t position);
long double converted(long double x, neap_type from, neap_type to, cast_rule rule);

/* The gap above 1, or 0 for integers. */
double epsilon_of(neap_type type);

/* NaN passes on, and -0 is below +0. */
long double extreme_of(long double x, long double y, bool largest);
expectation expect_map(const case_node *node, const long double *operands);

/* Fails unless the node's values follow from its operands' values. Rounding errors therefore never
 * add up, and most nodes are compared exactly. */
void check_node(const graph_case *c, case_node *node);

/* NULL if the graph refuses it. */
const neap_value *add_case_operation(neap_graph *graph, const char *label, const case_node *node,
                                     neap_arg *operands, neap_error *error);

/* Fails unless the two have the same shape and bits, NaN payloads aside. */
void check_same(const graph_case *c, int index, const neap_tensor *tensor,
                const neap_tensor *expected);

/* Runs with every node as an output and without fusion, and keeps the values. */
void find_node_values(graph_case *c);

/* Runs twice into and from randomly laid out buffers. Outputs must match `expected`, by node; a
 * NULL there is filled in instead. */
void check_pipeline(const graph_case *c, const neap_compile_options *options, uint64_t *seed,
                    neap_tensor **expected);

#endif
