/* What the files that generate a random graph share. */
#ifndef TESTS_SUPPORT_GRAPH_GENERATOR_H
#define TESTS_SUPPORT_GRAPH_GENERATOR_H

#include "support/graph_case.h"

enum { MOST_CASE_RANK = 5, MOST_CASE_ELEMENTS = 600000 };

/* Tame values multiply without rounding. Wild ones include NaN, infinities and extremes. */
typedef enum temper { TAME, ORDINARY, WILD } temper;

typedef struct generator {
    graph_case *c;
    uint64_t seed;
    temper temper;
    neap_type usual_type;
} generator;

static inline int64_t draw(generator *g, int64_t least, int64_t most)
{
    return random_between(&g->seed, least, most);
}

static inline bool one_in(generator *g, int count)
{
    return draw(g, 1, count) == 1;
}

#define DRAW_FROM(g, array) (array)[draw(g, 0, sizeof(array) / sizeof *(array)-1)]

neap_type draw_type(generator *g);

/* `x` is the first operand, or NULL. */
case_node *new_node(generator *g, node_kind kind, const char *operation, case_node *x);
void add_operand(case_node *node, case_node *operand);
void add_attribute(case_node *node, const char *name, neap_arg value);
void add_list(case_node *node, const char *name, const int64_t *items, int count);

/* These make leaves. The second may also give a param or a constant. */
case_node *new_input(generator *g, neap_spec spec);
case_node *new_source(generator *g, neap_spec spec);
case_node *new_literal(generator *g, bool may_be_negative);
case_node *new_dimension(generator *g, const case_node *input, int axis);

/* An earlier node or a new leaf that broadcasts with x. */
case_node *draw_partner(generator *g, case_node *x);

/* Each adds nodes after x and gives the last of them, or x itself where they do not apply. */
case_node *add_map(generator *g, map_rule map, case_node *x, case_node *y);
case_node *add_random_map(generator *g, case_node *x);
case_node *add_cast(generator *g, case_node *x);
case_node *add_where(generator *g, case_node *x);
case_node *add_slice(generator *g, case_node *x);
case_node *add_shifted_pair(generator *g, case_node *x);
case_node *add_transpose(generator *g, case_node *x);
case_node *add_product_sum(generator *g, case_node *x);
case_node *add_reshape(generator *g, case_node *x);
case_node *add_expand(generator *g, case_node *x);
case_node *add_join(generator *g, case_node *x);
case_node *add_channel_mix(generator *g, case_node *x);
case_node *add_pad(generator *g, case_node *x);
case_node *add_gather(generator *g, case_node *x);
case_node *add_reduction(generator *g, case_node *x);
case_node *add_row_pattern(generator *g, case_node *x);
case_node *add_stencil(generator *g, case_node *x);

/* The type of the nodes after promotion. */
neap_type promoted_type(case_node *const *nodes, int count);

static inline neap_type fractional_type(neap_type type)
{
    return neap_type_is_float(type) ? type : NEAP_F32;
}

extern const char *const border_names[4];

#endif
