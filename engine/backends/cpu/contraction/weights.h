/* The second factor of a product, packed into the panels that the kernels read. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_WEIGHTS_H
#define NP_BACKENDS_CPU_CONTRACTION_WEIGHTS_H

#include "backends/cpu/primitives.h"
#include "kernels/contraction.h"

typedef struct np_extent {
    int64_t count, step; /* the step counts elements */
} np_extent;

/* Independent matrices, numbered in row-major order. */
typedef struct np_stack {
    int64_t rank;
    np_extent axes[NEAP_MAX_RANK];
} np_stack;

int64_t np_stack_count(const np_stack *stack);
int64_t np_stack_offset(const np_stack *stack, int64_t index);

/* Where the weights lie in their operand: a stack of [taps, depth, columns]. */
typedef struct np_weight_layout {
    np_stack stack;
    np_extent taps, depth, columns;
} np_weight_layout;

/* The steps are those of nk_block, and taps are `depth` times weight_step apart. */
typedef struct np_weights {
    const char *constant; /* packed while planning; or NULL, and then they are in `buffer` */
    np_buffer *buffer;
    np_place place;
    np_stack stack;
    int64_t weight_step, panel_step;
} np_weights;

/* The columns of each panel, when there are this many in all. */
static inline int64_t np_panel_pitch(const nk_contraction *kernels, int64_t columns)
{
    return np_least(kernels->panel_columns, np_round_up(columns, kernels->lanes));
}

/* Packs a constant at once, and anything else in a step that this adds. With `in_place`, the
 * latter stay where they are if the kernels can read them there. */
np_weights np_weights_prepare(np_sink *sink, const nk_contraction *kernels,
                              const np_access *operand, const np_weight_layout *layout,
                              bool in_place);

np_weights np_weights_in_place(const nk_contraction *kernels, const np_access *operand,
                               const np_weight_layout *layout);

/* Declares the next step to be added as their reader. */
void np_weights_use(np_sink *sink, np_weights *weights);

static inline const char *np_weights_address(const np_weights *weights, const np_task *task)
{
    return weights->constant ? weights->constant : np_address(task, weights->place);
}

#endif
