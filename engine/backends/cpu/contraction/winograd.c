/* A task makes one panel of channels for one block of tiles: a product at each position, and then
 * the outputs. A thread transforms the block's inputs when it first comes to it. */
#include "backends/cpu/contraction/winograd.h"

#include "backends/cpu/contraction/derived.h"
#include "backends/cpu/contraction/epilogue.h"
#include "backends/cpu/contraction/sweep.h"
#include "ir/conv.h"
#include "kernels/contraction.h"
#include "kernels/transpose.h"

enum {
    TAPS = 9,
    LINE = NP_ALIGNMENT / sizeof(float),
    MOST_PANEL_COLUMNS = 64,

    FEWEST_TILES = 12,
    FEWEST_TILES_PER_FETCH = 36, /* of weights that are far from fitting the second cache */
    MOST_TILES = 64,
    MOST_TASK_CYCLES = 10 * NP_TASK_CYCLES,
    CYCLES_PER_POSITION = 3 /* and vector, in each transform */
};

typedef struct filters {
    char form[8];
    int64_t offset, side, inputs, outputs;
    int64_t pitch; /* the columns of a panel */
} filters;

typedef struct winograd_step {
    filters shape;
    const nk_contraction *family;
    const nk_winograd *transforms;
    nk_block_kernel product;
    const np_epilogue *epilogue;
    const float *weights; /* [panel, position, input, column] */
    const float *zeros;   /* a pixel of the padding */
    const nk_pair *rows;
    np_place source, result, bias;
    bool has_bias, is_transient;
    bool fetches_inputs; /* and not weights */
    int64_t source_size[2], source_strides[3], before[2], result_size[2];
    int64_t positions, panels, tiles_down, tiles_across, tiles, tiles_per_block;
    int64_t tile_step, input_step, product_step; /* between tiles, and twice between positions */
    size_t inputs_at, products_at, outputs_at;   /* in the scratch */
} winograd_step;

typedef struct tile_place {
    int64_t image, y, x; /* of its first output */
} tile_place;

static tile_place place_of(const winograd_step *w, int64_t tile)
{
    int64_t row = tile / w->tiles_across;
    return (tile_place){row / w->tiles_down, row % w->tiles_down * w->shape.side,
                        tile % w->tiles_across * w->shape.side};
}

static void transform_inputs(const winograd_step *w, const np_task *task, int64_t first,
                             int64_t count)
{
    const float *source = np_address(task, w->source);
    float *to = (float *)(task->scratch + w->inputs_at);
    for (int64_t tile = 0; tile < count; tile++) {
        tile_place at = place_of(w, first + tile);
        int64_t top = at.y - w->before[0], left = at.x - w->before[1];
        const float *pixels[NK_WINOGRAD_MOST_POSITIONS], **next = pixels;
        for (int64_t y = top; y < top + w->shape.side + 2; y++) {
            uint64_t width = y >= 0 && y < w->source_size[0] ? (uint64_t)w->source_size[1] : 0;
            int64_t row = width ? at.image * w->source_strides[0] + y * w->source_strides[1] : 0;
            for (int64_t x = left; x < left + w->shape.side + 2; x++) {
                *next++ = (uint64_t)x < width ? source + row + x * w->source_strides[2] : w->zeros;
            }
        }
        w->transforms->input(to + tile * w->tile_step, w->input_step, pixels, w->shape.inputs);
    }
}

/* What the products of a task fetch ahead: side + 2 lines, each in as many pieces of `bytes`. */
typedef struct lookahead {
    uintptr_t first;
    int64_t bytes, down;
} lookahead;

static lookahead next_weights(const winograd_step *w, const float *weights)
{
    int64_t bytes = w->shape.inputs * w->shape.pitch * (int64_t)sizeof(float);
    return (lookahead){(uintptr_t)weights + (uintptr_t)bytes, bytes, (w->shape.side + 2) * bytes};
}

/* A panel's share of the next block's rows. It is only roughly right where that block wraps. */
static lookahead next_inputs(const winograd_step *w, const np_task *task, int64_t panel,
                             int64_t tile)
{
    tile_place at = place_of(w, tile);
    const int64_t *strides = w->source_strides;
    int64_t size = sizeof(float), lines = w->shape.side + 2;
    int64_t bytes =
        (w->tiles_per_block * w->shape.side + 2) * strides[2] * size / (w->panels * lines);
    int64_t first = at.image * strides[0] + (at.y - w->before[0]) * strides[1] + at.x * strides[2];
    return (lookahead){(uintptr_t)np_address(task, w->source) +
                           (uintptr_t)(first * size + panel * lines * bytes),
                       bytes, strides[1] * size};
}

static void multiply(const winograd_step *w, const np_task *task, int64_t panel, int64_t first,
                     int64_t count)
{
    static const nk_pair one_tap = {0, 0};
    int64_t matrix = w->shape.inputs * w->shape.pitch;
    const float *weights = w->weights + panel * w->positions * matrix;
    lookahead ahead = w->fetches_inputs && first + count < w->tiles
                          ? next_inputs(w, task, panel, first + count)
                          : next_weights(w, weights);
    nk_block block = {
        .rows = w->rows,
        .row_count = count,
        .taps = &one_tap,
        .tap_count = 1,
        .columns = w->shape.pitch,
        .weight_step = w->shape.pitch,
        .depth = w->shape.inputs,
        .source_step = 1,
        .ahead_step = np_ceil_div(ahead.bytes, np_ceil_div(count, NK_TILE_ROWS) * w->shape.inputs)};
    for (int64_t i = 0, position = 0; i < w->shape.side + 2; i++) {
        for (int64_t j = 0; j < w->shape.side + 2; j++, position++) {
            block.source = (float *)(task->scratch + w->inputs_at) + position * w->input_step;
            block.result = (float *)(task->scratch + w->products_at) + position * w->product_step;
            block.weights = weights + position * matrix;
            block.ahead = ahead.first + (uintptr_t)(i * ahead.down + j * ahead.bytes);
            w->product(&block);
        }
    }
}

/* Makes the outputs of the tiles that follow `at` in its row, up to `count`. Returns how many. */
static int64_t finish_run(const winograd_step *w, const np_task *task, tile_place at, int64_t count,
                          int64_t column, const float *products)
{
    int64_t side = w->shape.side, pixel_step = w->shape.outputs;
    int64_t row_step = w->result_size[1] * pixel_step;
    int64_t offset = (at.image * w->result_size[0] + at.y) * row_step + at.x * pixel_step + column;
    nk_winograd_run run = {.products = products,
                           .position_step = w->product_step,
                           .tile_step = w->shape.pitch,
                           .bias = w->has_bias ? (float *)np_address(task, w->bias) + column : NULL,
                           .height = np_least(side, w->result_size[0] - at.y),
                           .width = np_least(count * side, w->result_size[1] - at.x),
                           .channels = np_least(w->shape.pitch, w->shape.outputs - column)};
    run.result = w->is_transient ? (float *)(task->scratch + w->outputs_at)
                                 : (float *)np_address(task, w->result) + offset;
    run.pixel_step = w->is_transient ? run.channels : pixel_step;
    run.row_step = w->is_transient ? run.channels * run.width : row_step;
    w->transforms->output(&run);
    for (int64_t y = 0; w->epilogue && y < run.height; y++) {
        np_epilogue_run(w->epilogue, task,
                        (np_tile){offset + y * row_step, pixel_step, run.width, run.channels,
                                  (char *)(run.result + y * run.row_step),
                                  run.pixel_step * (int64_t)sizeof(float)});
    }
    return np_ceil_div(run.width, side);
}

static void run_winograd(const void *state, const np_task *task)
{
    const winograd_step *w = state;
    int64_t panel = task->index % w->panels, first = task->index / w->panels * w->tiles_per_block;
    int64_t count = np_least(w->tiles_per_block, w->tiles - first);
    if (panel == 0 || !task->continues) {
        transform_inputs(w, task, first, count);
    }
    multiply(w, task, panel, first, count);
    const float *products = (float *)(task->scratch + w->products_at);
    for (int64_t done = 0; done < count;) {
        done += finish_run(w, task, place_of(w, first + done), count - done, panel * w->shape.pitch,
                           products + done * w->shape.pitch);
    }
}

typedef struct filter_packing {
    const winograd_step *step;
    nk_transpose_block transpose;
} filter_packing;

static void fill_filters(const void *user, const void *source, void *result)
{
    enum { CHUNK = 8 };
    const filter_packing *packing = user;
    const winograd_step *w = packing->step;
    const filters *f = &w->shape;
    for (int64_t panel = 0; panel < w->panels; panel++) {
        float taps[CHUNK * TAPS * MOST_PANEL_COLUMNS] = {0};
        int64_t column = panel * f->pitch, columns = np_least(f->pitch, f->outputs - column);
        const float *from = (const float *)source + f->offset + column * f->inputs * TAPS;
        float *to = (float *)result + column * w->positions * f->inputs;
        for (int64_t input = 0; input < f->inputs; input++) {
            if (input % CHUNK == 0) {
                packing->transpose(taps, f->pitch, from + input * TAPS, f->inputs * TAPS,
                                   np_least(CHUNK, f->inputs - input) * TAPS, columns);
            }
            w->transforms->weights(to + input * f->pitch, f->inputs * f->pitch,
                                   taps + input % CHUNK * TAPS * f->pitch, f->pitch);
        }
    }
}

static int64_t filter_bytes(const winograd_step *w)
{
    return w->panels * w->positions * w->shape.inputs * w->shape.pitch * (int64_t)sizeof(float);
}

static void pack_filters(np_sink *sink, winograd_step *w, const np_access *weights)
{
    w->shape.offset = weights->offset;
    w->shape.pitch = np_panel_pitch(w->family, w->shape.outputs);
    w->panels = np_ceil_div(w->shape.outputs, w->shape.pitch);

    filter_packing packing = {w, sink->context->kernels->transpose->block[2]};
    w->weights = np_derive(sink, &(np_derivation){weights->buffer, &w->shape, sizeof w->shape,
                                                  (size_t)filter_bytes(w), fill_filters, &packing});
}

static void size_blocks(np_sink *sink, winograd_step *w)
{
    w->tile_step = np_round_up(w->shape.inputs, w->family->lanes);
    int64_t tile_bytes = w->positions * (w->tile_step + w->shape.pitch) * (int64_t)sizeof(float);
    int64_t block_bytes = (int64_t)sink->context->tuning.block_bytes;
    int64_t fewest = filter_bytes(w) > 4 * block_bytes ? FEWEST_TILES_PER_FETCH : FEWEST_TILES;
    int64_t most = np_least(MOST_TILES, MOST_TASK_CYCLES / (w->positions * w->tile_step));
    int64_t wanted =
        w->tiles <= most ? most : np_least(most, np_most(fewest, block_bytes / 2 / tile_bytes));
    int64_t blocks = np_ceil_div(w->tiles, np_most(wanted, NK_TILE_ROWS));
    w->tiles_per_block =
        np_least(w->tiles, np_round_up(np_ceil_div(w->tiles, blocks), NK_TILE_ROWS));

    /* An odd number of cache lines spreads the positions over the cache's sets. */
    w->input_step = (np_ceil_div(w->tiles_per_block * w->tile_step, LINE) | 1) * LINE;
    w->product_step = (np_ceil_div(w->tiles_per_block * w->shape.pitch, LINE) | 1) * LINE;
    nk_pair *rows = NP_NEW(sink->keep, nk_pair, w->tiles_per_block);
    for (int64_t i = 0; i < w->tiles_per_block; i++) {
        rows[i] = (nk_pair){i * w->tile_step, i * w->shape.pitch};
    }
    w->rows = rows;
}

static winograd_step *describe(np_sink *sink, const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    const np_access *x = &stage->operands[0], *result = &stage->result;
    const nk_contraction *kernels = np_contraction_for(sink, result->shape[3]);
    int64_t side = details->winograd_side;
    winograd_step *w = NP_NEW(sink->keep, winograd_step, 1);
    *w = (winograd_step){
        .shape = {"minimal", .side = side, .inputs = x->shape[3], .outputs = result->shape[3]},
        .family = kernels,
        .transforms = &kernels->winograd[side == 4],
        .product = kernels->kernels[NK_BLOCK_PRODUCT][NK_LANE_F32],
        .zeros = NP_NEW(sink->keep, float, x->shape[3]),
        .has_bias = stage->operand_count > 2,
        .is_transient = stage->is_transient,
        .source_size = {x->shape[1], x->shape[2]},
        .source_strides = {x->strides[0], x->strides[1], x->strides[2]},
        .before = {details->window.axes[0].before.code, details->window.axes[1].before.code},
        .result_size = {result->shape[1], result->shape[2]},
        .positions = (side + 2) * (side + 2),
        .tiles_down = np_ceil_div(result->shape[1], side),
        .tiles_across = np_ceil_div(result->shape[2], side)};
    w->tiles = result->shape[0] * w->tiles_down * w->tiles_across;
    return w;
}

void np_winograd_add(np_sink *sink, const np_stage *stage)
{
    winograd_step *w = describe(sink, stage);
    pack_filters(sink, w, &stage->operands[1]);
    size_blocks(sink, w);
    int64_t cache = (int64_t)sink->context->cpu.cache_bytes[1];
    w->fetches_inputs = filter_bytes(w) <= 2 * cache && w->source_strides[2] == w->shape.inputs &&
                        np_access_count(stage->operands) > cache;
    double columns = (double)(w->panels * w->shape.pitch), inputs = (double)w->shape.inputs;
    np_step step = {.run = run_winograd,
                    .state = w,
                    .task_count = np_ceil_div(w->tiles, w->tiles_per_block) * w->panels,
                    .cycles =
                        (double)w->tiles * (double)w->positions *
                        (inputs * columns / 16 + (inputs + columns) / 8 * CYCLES_PER_POSITION),
                    .kernel = "winograd"};
    w->epilogue = np_epilogue_create(sink, stage, &step);
    int64_t size = sizeof(float), outputs = w->tiles_per_block * w->shape.side * w->shape.side;
    w->inputs_at = np_step_reserve(&step, w->positions * w->input_step * size);
    w->products_at = np_step_reserve(&step, w->positions * w->product_step * size);
    w->source = np_sink_read(sink, &stage->operands[0]);
    if (w->has_bias) {
        w->bias = np_sink_read(sink, &stage->operands[2]);
    }
    if (w->is_transient) {
        w->outputs_at = np_step_reserve(&step, outputs * w->shape.pitch * size);
    } else {
        w->result = np_sink_write(sink, &stage->result);
    }
    np_sink_add(sink, &step);
}
