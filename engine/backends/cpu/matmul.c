#include "ir/matmul.h"
#include "backends/cpu/contraction/sweep.h"

static void push_axis(np_stack *stack, int64_t count, int64_t step)
{
    stack->axes[stack->rank++] = (np_extent){count, step};
}

/* A leading axis along which the weights stay the same only makes for more rows. Returns how many
 * it makes of each. */
static int64_t sort_leading_axes(np_sink *sink, np_sweep *sweep, const np_access *y,
                                 np_stack *matrices)
{
    const np_access *x = sweep->source, *result = &sweep->stage->result;
    int64_t rows = 1;
    for (int i = 0; i < result->rank - 2; i++) {
        int64_t count = result->shape[i];
        if (count == 1 || y->strides[i] == 0) {
            nk_pair step = {x->strides[i], result->strides[i]};
            sweep->axes[sweep->rank++] = np_plain_axis(sink, count, step);
            rows *= count;
        } else {
            push_axis(&sweep->source_groups, count, x->strides[i]);
            push_axis(matrices, count, y->strides[i]);
            push_axis(&sweep->result_groups, count, result->strides[i]);
        }
    }
    return rows;
}

#define SHORTEST_TURN 8

/* Of weights that are streamed, in columns. */
#define SHORTEST_LINE 256
#define WANTED_LINE 1024

#define MOST_DEPTH_STRIDE 64
#define FEW_COLUMNS 32

static bool varies_in_f32(const np_access *weights)
{
    return weights->type == NEAP_F32 && weights->buffer->kind != NP_BUFFER_CONSTANT;
}

static bool can_turn(const np_access *weights, np_extent depth)
{
    return varies_in_f32(weights) && depth.step == 1 && depth.count >= SHORTEST_TURN;
}

/* A few rows would rather have narrower vectors than wait for their weights to be packed. */
static const nk_contraction *choose_kernels(const np_sink *sink, const np_access *y,
                                            np_extent columns, int64_t rows)
{
    const nk_contraction *wide = np_contraction_for(sink, columns.count);
    bool spares_packing = wide->narrower && rows <= NK_TILE_ROWS && varies_in_f32(y) &&
                          columns.step == 1 && columns.count < SHORTEST_LINE &&
                          columns.count % wide->lanes == wide->narrower->lanes;
    return spares_packing ? wide->narrower : wide;
}

static void choose_weights(np_sink *sink, np_sweep *sweep, const np_access *y,
                           const np_weight_layout *layout, int64_t rows)
{
    const nk_contraction *kernels = choose_kernels(sink, y, layout->columns, rows);
    sweep->code = np_block_code_for(kernels, NK_BLOCK_PRODUCT, sweep->stage->result.type);
    if (rows <= NK_TILE_ROWS && can_turn(y, layout->depth)) {
        sweep->code.kernel = kernels->turned_product;
    } else if (rows <= NK_TILE_ROWS && varies_in_f32(y) && layout->columns.step == 1 &&
               layout->columns.count >= SHORTEST_LINE) {
        sweep->code.kernel = kernels->streaming_product;
        sweep->code.wanted_columns = WANTED_LINE;
    } else {
        /* A few rows read the weights only once, and a single panel is as good as packed. */
        bool read_in_place = rows <= NK_TILE_ROWS || layout->depth.step <= kernels->panel_columns;
        sweep->weights = np_weights_prepare(sink, kernels, y, layout, read_in_place);
        return;
    }
    sweep->weights = np_weights_in_place(kernels, y, layout);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[0], *y = &stage->operands[1], *result = &stage->result;
    np_sweep sweep = {.name = "matmul",
                      .stage = stage,
                      .bias = stage->operand_count > 2 ? &stage->operands[2] : NULL};
    int rows = result->rank - 2, columns = result->rank - 1;
    int64_t depth = x->shape[columns];

    /* A matrix times one column fills the vectors only as a row times the transpose. */
    if (result->shape[columns] == 1 && !sweep.bias &&
        (x->buffer->kind == NP_BUFFER_CONSTANT ||
         can_turn(x, (np_extent){depth, x->strides[columns]}))) {
        x = &stage->operands[1];
        y = &stage->operands[0];
        rows = result->rank - 1;
        columns = result->rank - 2;
    }
    sweep.source = x;
    sweep.columns = result->shape[columns];
    sweep.depth = (np_extent){depth, x->strides[columns]};
    np_weight_layout layout = {.taps = {1, 0},
                               .depth = {depth, y->strides[rows]},
                               .columns = {sweep.columns, y->strides[columns]}};
    int64_t all_rows = sort_leading_axes(sink, &sweep, y, &layout.stack) * result->shape[rows];
    nk_pair row_step = {x->strides[rows], result->strides[rows]};
    sweep.axes[sweep.rank++] = np_plain_axis(sink, result->shape[rows], row_step);
    choose_weights(sink, &sweep, y, &layout, all_rows);
    np_sweep_add(sink, &sweep);
}

/* A large first factor that lies across k would cost a cache line for each k of each panel. */
static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    if (operand != 0) {
        return operand == 1;
    }
    int last = access->rank - 1;
    np_dim columns = primitive->shape.dims[last];
    return access->strides[last] <= MOST_DEPTH_STRIDE ||
           (np_dim_is_number(columns) && columns.code <= FEW_COLUMNS);
}

const np_cpu_primitive np_cpu_matmul = {compile, takes_strides};
