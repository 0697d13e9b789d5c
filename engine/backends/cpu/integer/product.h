/* The step behind integer products and convolutions. It makes a few rows contiguous at a time, so
 * that quads may cross taps and padding needs no correction, and multiplies them by each panel. */
#ifndef NP_BACKENDS_CPU_INTEGER_PRODUCT_H
#define NP_BACKENDS_CPU_INTEGER_PRODUCT_H

#include "backends/cpu/contraction/epilogue.h"
#include "backends/cpu/integer/panels.h"
#include "backends/cpu/integer/rows.h"
#include "ir/integer.h"

/* What a stage asks for: independent groups, each with its rows and one of the layout's matrices.
 */
typedef struct np_integer_product {
    const char *name;
    np_integer_rows rows;
    int64_t row_count;
    np_weight_layout layout;
    int64_t w_zero_step;
    int64_t result_step; /* from row to row */

    /* Where each group starts in the operands, except that w's steps count matrices. */
    np_stack groups[NP_INTEGER_OPERANDS], result_groups;
} np_integer_product;

void np_integer_product_add(np_sink *sink, const np_stage *stage,
                            const np_integer_product *product);

#endif
