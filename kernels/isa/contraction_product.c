/* The f32 product, on register tiles of up to NK_TILE_ROWS rows by one panel. */
#include "kernels/isa/contraction_tiles.h"

/* A single row, or a single vector of columns, needs this many independent sums to hide the latency
 * of an FMA. */
enum { WIDE_VECTORS = 8, WIDE = WIDE_VECTORS * NK_LANES, TALL_ROWS = 8 };

/* Flat taps read an image's planes, in more streams than the CPU follows by itself. */
enum { PLANE_LEAD = 512 };

typedef nk_f32 tile_sums[TALL_ROWS][WIDE_VECTORS];

typedef enum tile_path {
    ANY_TAPS,
    ONE_TAP,  /* that runs in order through both factors, from sums of zero */
    FLAT_TAPS /* of depth 1 */
} tile_path;

typedef struct tile_shape {
    int rows, vectors;
    int tail; /* the lanes in use in the last vector */
    tile_path path;
    bool is_idle;   /* it has nothing to fetch */
    bool is_narrow; /* it is less than a panel, so its weights may have any step */
} tile_shape;

NK_INLINE int lanes_of(tile_shape shape, int vector)
{
    return vector == shape.vectors - 1 ? shape.tail : NK_LANES;
}

NK_INLINE void start(tile_sums sums, tile_shape shape, const nk_block *block, const nk_pair *rows,
                     int64_t column)
{
    const float *result = (const float *)block->result + column;
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            const float *from = result + rows[r].partner + v * NK_LANES;
            sums[r][v] = shape.path != ONE_TAP && block->accumulates
                             ? nk_load_lanes(from, lanes_of(shape, v))
                             : nk_f32_zero();
        }
    }
}

NK_INLINE void take_in(tile_sums sums, tile_shape shape, const float *const *sources, int64_t at,
                       const float *weights, int64_t panel_step)
{
    nk_f32 loaded[WIDE_VECTORS];
    NK_UNROLLED
    for (int v = 0; v < shape.vectors; v++) {
        loaded[v] = nk_f32_load(weights + v / NK_PANEL_VECTORS * panel_step +
                                v % NK_PANEL_VECTORS * NK_LANES);
    }
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        nk_f32 factor = nk_f32_splat(sources[r][at]);
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            sums[r][v] = nk_f32_accumulate(sums[r][v], factor, loaded[v]);
        }
    }
}

NK_INLINE void finish(tile_sums sums, tile_shape shape, const nk_block *block, const nk_pair *rows,
                      int64_t column)
{
    if (block->bias) {
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            const float *from = (const float *)block->bias + column + v * NK_LANES;
            nk_f32 bias = nk_load_lanes(from, lanes_of(shape, v));
            NK_UNROLLED
            for (int r = 0; r < shape.rows; r++) {
                sums[r][v] = nk_f32_add(sums[r][v], bias);
            }
        }
    }
    float *result = (float *)block->result + column;
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        float *to = result + rows[r].partner;
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            nk_store_lanes(to + v * NK_LANES, sums[r][v], lanes_of(shape, v));
        }
    }
}

static bool runs_in_order(const nk_block *block)
{
    return block->source_step == 1 && block->weight_step == NK_PANEL;
}

/* Each of these returns where to go on fetching ahead. */
NK_INLINE uintptr_t take_tap(tile_sums sums, tile_shape shape, const nk_block *block,
                             const float *const *sources, int64_t at, const float *weights,
                             uintptr_t ahead)
{
    int64_t left = block->depth;
    uintptr_t step = (uintptr_t)block->ahead_step;
    int64_t pitch = shape.is_narrow ? block->weight_step : NK_PANEL;
    if (shape.path == ONE_TAP || (shape.is_narrow && block->source_step == 1) ||
        (NK_LANES > 1 && shape.rows > 3 && shape.vectors == NK_PANEL_VECTORS &&
         runs_in_order(block))) {
        for (int64_t end = at + (left & -4); at != end; at += 4, weights += 4 * pitch) {
            NK_UNROLLED
            for (int k = 0; k < 4; k++) {
                take_in(sums, shape, sources, at + k, weights + k * pitch, 0);
            }
            if (!shape.is_idle) {
                nk_fetch_ahead(ahead);
                nk_fetch_ahead(ahead + 2 * step);
                ahead += 4 * step;
            }
        }
        left &= 3;
    }
    for (; left > 0; left--) {
        take_in(sums, shape, sources, at, weights, block->panel_step);
        at += shape.path == ONE_TAP ? 1 : block->source_step;
        weights += shape.path == ONE_TAP ? pitch : block->weight_step;
        if (shape.vectors <= NK_PANEL_VECTORS) {
            nk_fetch_ahead(ahead);
            ahead += step;
        }
    }
    return ahead;
}

NK_INLINE uintptr_t tile(tile_shape shape, const nk_block *block, const nk_pair *rows,
                         int64_t column, uintptr_t ahead)
{
    tile_sums sums;
    start(sums, shape, block, rows, column);
    const float *sources[TALL_ROWS];
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        sources[r] = nk_opaque((const float *)block->source + rows[r].source);
    }
    const float *panel = (const float *)block->weights + column / NK_PANEL * block->panel_step;
    const nk_pair *tap = block->taps, *end = tap + (shape.path == ONE_TAP ? 1 : block->tap_count);
    if (shape.path == FLAT_TAPS || (shape.path == ANY_TAPS && block->depth == 1)) {
        for (; tap != end; tap++) {
            take_in(sums, shape, sources, tap->source, panel + tap->partner, block->panel_step);
            nk_fetch_beyond(sources[0] + tap->source, PLANE_LEAD);
        }
    } else {
        for (; tap != end; tap++) {
            ahead = take_tap(sums, shape, block, sources, tap->source, panel + tap->partner, ahead);
        }
    }
    finish(sums, shape, block, rows, column);
    return ahead;
}

typedef uintptr_t (*tile_kernel)(const nk_block *block, const nk_pair *rows, int64_t column,
                                 int tail, uintptr_t ahead);

#if NK_REGISTERS >= 32
#define EACH_WIDTH(X, rows) X(rows, 1) X(rows, 2) X(rows, 3) X(rows, 4)
#else
#define EACH_WIDTH(X, rows) X(rows, 1) X(rows, 2)
#endif
#define EACH_TILE(X) \
    EACH_WIDTH(X, 1) \
    EACH_WIDTH(X, 2) EACH_WIDTH(X, 3) EACH_WIDTH(X, 4) EACH_WIDTH(X, 5) EACH_WIDTH(X, 6)

#define DEFINE_TILE(height, width)                                                       \
    static uintptr_t tile_##height##_##width(const nk_block *block, const nk_pair *rows, \
                                             int64_t column, int tail, uintptr_t ahead)  \
    {                                                                                    \
        return tile((tile_shape){height, width, tail}, block, rows, column, ahead);      \
    }
EACH_TILE(DEFINE_TILE)

#define NAME_TILE(height, width) [(height)-1][(width)-1] = tile_##height##_##width,
static const tile_kernel tiles[NK_TILE_ROWS][NK_PANEL_VECTORS] = {EACH_TILE(NAME_TILE)};

/* Shares the last rows between two tiles, since a low tile waits on its own sums. */
static int next_height(int64_t left)
{
    if (left >= 2 * NK_TILE_ROWS) {
        return NK_TILE_ROWS;
    }
    return (int)(left > NK_TILE_ROWS ? (left + 1) / 2 : left);
}

/* The common cases have loops of their own, since short sums would feel the cost of each call. */
#define DEFINE_LOOP(name, ...)                                                                    \
    static __attribute__((noinline)) uintptr_t name(const nk_block *restrict block, int64_t rows, \
                                                    int64_t column, uintptr_t ahead)              \
    {                                                                                             \
        const tile_shape shape = {__VA_ARGS__};                                                   \
        for (const nk_pair *row = block->rows; row < block->rows + rows; row += shape.rows) {     \
            ahead = tile(shape, block, row, column, ahead);                                       \
        }                                                                                         \
        return ahead;                                                                             \
    }
#define WHOLE NK_TILE_ROWS, NK_PANEL_VECTORS, NK_LANES
#define NARROW(rows, vectors, path)                                                 \
    rows, vectors, (int)(block->columns - column) - ((vectors)-1) * NK_LANES, path, \
        .is_narrow = true
DEFINE_LOOP(any_tiles, WHOLE, ANY_TAPS)
DEFINE_LOOP(one_tap_tiles, WHOLE, ONE_TAP)
DEFINE_LOOP(warm_tiles, WHOLE, ONE_TAP, true)
DEFINE_LOOP(flat_tiles, WHOLE, FLAT_TAPS)
DEFINE_LOOP(any_tall_tiles, NARROW(TALL_ROWS, 1, ANY_TAPS))
DEFINE_LOOP(one_tap_tall_tiles, NARROW(TALL_ROWS, 1, ONE_TAP))
DEFINE_LOOP(any_half_tiles, NARROW(NK_TILE_ROWS, 2, ANY_TAPS))
DEFINE_LOOP(one_tap_half_tiles, NARROW(NK_TILE_ROWS, 2, ONE_TAP))

/* Runs the loop that suits a panel of `left` columns, if one does. Returns how many rows it took.
 */
static int64_t most_rows(const nk_block *block, int64_t column, int64_t left, uintptr_t *ahead)
{
    bool one_tap = block->tap_count == 1 && !block->accumulates && block->source_step == 1;
    int64_t over = block->row_count % NK_TILE_ROWS;
    int64_t rows = block->row_count - (over ? over + NK_TILE_ROWS : 0);
    uintptr_t (*loop)(const nk_block *, int64_t, int64_t, uintptr_t) = NULL;
    if (left >= NK_PANEL && one_tap && runs_in_order(block)) {
        loop = block->ahead_step ? one_tap_tiles : warm_tiles;
    } else if (left >= NK_PANEL) {
        loop = block->depth == 1 ? flat_tiles : any_tiles;
    } else if (NK_LANES > 1 && left <= NK_LANES) {
        rows -= rows % TALL_ROWS;
        loop = one_tap ? one_tap_tall_tiles : any_tall_tiles;
    } else if (NK_PANEL_VECTORS > 2 && left <= 2 * NK_LANES) {
        loop = one_tap ? one_tap_half_tiles : any_half_tiles;
    }
    if (!loop || rows <= 0) {
        return 0;
    }
    *ahead = loop(block, rows, column, *ahead);
    return rows;
}

/* Takes the rows from `row` on. */
static uintptr_t one_panel(const nk_block *block, int64_t row, int64_t column, uintptr_t ahead)
{
    int64_t left = block->columns - column;
    if (row == 0 && block->row_count >= NK_TILE_ROWS) {
        row = most_rows(block, column, left, &ahead);
    }
    int last = (int)(left < NK_PANEL ? left : NK_PANEL) - 1;
    while (row < block->row_count) {
        int height = next_height(block->row_count - row);
        ahead = tiles[height - 1][last / NK_LANES](block, block->rows + row, column,
                                                   last % NK_LANES + 1, ahead);
        row += height;
    }
    return ahead;
}

/* A last vector alone would wait for its own sums, so it joins the panel before it, on lower tiles.
 * Returns how many rows those took. */
static __attribute__((noinline)) int64_t panel_and_vector(const nk_block *restrict block,
                                                          int64_t column)
{
    enum { ROWS = 4 };
    tile_shape shape = {ROWS, NK_PANEL_VECTORS + 1, (int)(block->columns - column - NK_PANEL)};
    int64_t row = 0;
    for (; row + ROWS <= block->row_count; row += ROWS) {
        tile(shape, block, block->rows + row, column, 0);
    }
    return row;
}

void NK_PER_ISA(nk_product_f32)(const nk_block *block)
{
    /* Fetching from an address without a page would walk the page tables each time. */
    uintptr_t ahead = block->ahead_step ? block->ahead : (uintptr_t)block;
    int64_t row = 0, column = 0;
    for (; block->row_count == 1 && column + WIDE <= block->columns; column += WIDE) {
        tile((tile_shape){1, WIDE_VECTORS, NK_LANES}, block, block->rows, column, ahead);
    }
    for (; column < block->columns; column += NK_PANEL) {
        int64_t beyond = block->columns - column - NK_PANEL;
        row = beyond > 0 && beyond <= NK_LANES ? panel_and_vector(block, column) : row;
        ahead = one_panel(block, row, column, ahead);
    }
}
