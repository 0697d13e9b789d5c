/* Folds a batch norm into the weights and bias of the convolution before it. It changes last bits,
 * and runs before views merge, while a lowering's values still have the form that it gave them. */
#include "compile/passes/passes.h"

#include "ir/conv.h"
#include "ir/maps.h"
#include "ir/views.h"

#include <string.h>

enum {
    /* After a longer chain the batch norm costs nothing beside it, and a copy of the weights would.
     */
    LONGEST_CHAIN = 512,
    MOST_STEPS = 10 /* back to a constant */
};

static bool is_fixed(const np_value *value, int steps)
{
    bool fixed = steps > 0 && value->kind >= NP_VIEW && value->kind <= NP_CONCAT;
    for (int i = 0; fixed && i < value->operand_count; i++) {
        fixed = is_fixed(value->operands[i], steps - 1);
    }
    return fixed || value->kind == NP_CONSTANT;
}

/* The first operand, if the value is this step of a batch norm and its second operand is fixed. */
static np_value *undo(np_value *value, nk_opcode opcode)
{
    bool matches = value && np_is_map(value, opcode) && value->type == NEAP_F32 &&
                   strcmp(value->origin->operation, "batch_normalization") == 0 &&
                   value->operands[0]->uses == 1 && is_fixed(value->operands[1], MOST_STEPS);
    return matches ? value->operands[0] : NULL;
}

static np_value *channels_first(np_builder *b, np_value *conv)
{
    return np_move_axis(b, conv, conv->shape.rank - 1, 1);
}

/* The convolution whose channels are on x's second axis, or NULL. */
static np_value *conv_behind(np_builder *b, np_value *x)
{
    np_value *conv = x->kind == NP_VIEW ? x->operands[0] : x;
    if (conv->kind != NP_CONV || conv->uses != 1 || np_value_count(conv) == 0) {
        return NULL;
    }
    const np_value *moved = channels_first(b, conv);
    bool same = moved == x || (moved->kind == NP_VIEW && x->kind == NP_VIEW &&
                               np_shape_same(&moved->shape, &x->shape) &&
                               memcmp(moved->details, x->details, sizeof(np_view_details)) == 0);
    return same ? conv : NULL;
}

static bool takes_scale(const np_value *conv)
{
    const np_value *weights = conv->operands[1];
    return !((const np_conv_details *)conv->details)->transposed && is_fixed(weights, MOST_STEPS) &&
           np_value_count(weights) <= LONGEST_CHAIN * weights->shape.dims[0].code;
}

/* The step's second operand, as one value per channel. */
static np_value *per_channel(np_builder *b, const np_value *step)
{
    np_value *spread = step->operands[1];
    np_dim strides[NEAP_MAX_RANK];
    np_shape_strides(b, &spread->shape, strides);
    return np_view(b, spread, &(np_shape){1, {spread->shape.dims[1]}}, np_dim_of(0), &strides[1]);
}

static np_value *fold(np_builder *b, np_value *shifted, void *user)
{
    (void)user;
    np_value *scaled = undo(shifted, NK_ADD), *centred = undo(scaled, NK_MUL);
    np_value *x = undo(centred, NK_SUB), *conv = x ? conv_behind(b, x) : NULL;
    if (!conv || !takes_scale(conv)) {
        return shifted;
    }
    np_value *factor = per_channel(b, scaled), *mean = per_channel(b, centred);
    np_value *offset =
        conv->operand_count > 2 ? np_sub(b, conv->operands[2], mean) : np_unary(b, NK_NEG, mean);
    np_value *bias = np_fma(b, offset, factor, per_channel(b, shifted));
    while (factor->shape.rank < conv->shape.rank) {
        factor = np_unsqueeze(b, factor, 1);
    }
    np_value *operands[] = {conv->operands[0], np_mul(b, conv->operands[1], factor), bias};
    b->origin = conv->origin;
    return channels_first(b, np_emit(b, NP_CONV, conv->type, &conv->shape, operands, 3,
                                     conv->details, conv->details_size));
}

void np_fold_batch_norms(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, fold, NULL);
}
