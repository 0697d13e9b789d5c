/* Chooses Winograd's algorithm, which changes last bits, from the weights and attributes alone. */
#include "compile/passes/passes.h"

#include "ir/conv.h"

enum {
    /* With fewer, the transforms cost as much as they save. */
    FEWEST_INPUTS = 8,

    /* Tiles of 4 make the weights four times as large, and tiles of 2 under twice. Layers with more
     * filters than this tend to have few pixels, and then wait for their weights. */
    MOST_FILTERS_FOR_4 = 128 * 256
};

static bool is_plain_3x3(const np_conv_details *details)
{
    bool plain = details->window.rank == 2 && details->groups == 1 && !details->transposed;
    for (int i = 0; plain && i < 2; i++) {
        const np_window_axis *axis = &details->window.axes[i];
        plain = axis->size == 3 && axis->stride == 1 && axis->dilation == 1;
    }
    return plain;
}

static np_value *choose(np_builder *b, np_value *value, void *user)
{
    (void)user;
    if (value->kind != NP_CONV || value->type != NEAP_F32 || !is_plain_3x3(value->details)) {
        return value;
    }
    const np_value *weights = value->operands[1];
    int64_t outputs = weights->shape.dims[0].code, inputs = weights->shape.dims[1].code;
    if ((weights->kind == NP_VIEW ? weights->operands[0] : weights)->kind != NP_CONSTANT ||
        inputs < FEWEST_INPUTS) {
        return value;
    }
    np_conv_details details = *(const np_conv_details *)value->details;
    details.winograd_side = inputs * outputs <= MOST_FILTERS_FOR_4 ? 4 : 2;
    return np_emit(b, NP_CONV, value->type, &value->shape, value->operands, value->operand_count,
                   &details, sizeof details);
}

void np_choose_winograd(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, choose, NULL);
}
