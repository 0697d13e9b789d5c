/* The scatter primitive. */
#ifndef NP_IR_SCATTER_H
#define NP_IR_SCATTER_H

#include "ir/builder.h"

/* As the maps of the same names. */
typedef enum np_scatter_rule {
    NP_SCATTER_REPLACE,
    NP_SCATTER_ADD,
    NP_SCATTER_MUL,
    NP_SCATTER_MAX,
    NP_SCATTER_MIN
} np_scatter_rule;

/* The operands are x [groups, rows, width], positions [groups, count] of i32 or i64, and updates
 * [groups, count, width] of x's type. The result is x after each update, in order, has gone into
 * the row of its group that its position names. A position outside the rows is passed over.
 * Unless the rule is to replace, the type is a float, i32 or i64. */
typedef struct np_scatter_details {
    int32_t rule;
    int32_t permutes; /* each row is replaced exactly once, so x and the order do not matter */
} np_scatter_details;

/* For any type. The updates are cast to x's, and broadcast. */
np_value *np_scatter(np_builder *b, np_scatter_rule rule, np_value *x, np_value *positions,
                     np_value *updates);

/* Moves each row of x [groups, rows, width] to its position. No two positions may be equal. */
np_value *np_permute_rows(np_builder *b, np_value *x, np_value *positions);

#endif
