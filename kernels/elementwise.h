/* One opcode at a time over a tile of lanes: what the interpreter of scalar programs runs. Every
 * kernel takes any count, and touches nothing past it. */
#ifndef NK_ELEMENTWISE_H
#define NK_ELEMENTWISE_H

#include "kernels/opcodes.h"
#include <stdbool.h>
#include <stdint.h>

/* What an operand that is the same for the whole tile holds: copies of its value. */
#define NK_UNIFORM_BYTES 256

typedef struct nk_operand {
    void *lanes;
    int64_t step; /* 1, or 0 for a uniform operand */
} nk_operand;

/* An operand that the opcode lacks repeats `a`. `out` may be an operand of the same lane width. */
typedef void (*nk_map_kernel)(void *out, const nk_operand *a, const nk_operand *b,
                              const nk_operand *c, int64_t count, int64_t immediate);

/* The commonest f32 operations, of x and y, two of which can share one pass over a tile. */
typedef enum nk_pair_step {
    NK_STEP_NONE,
    NK_STEP_ADD,
    NK_STEP_SUB,
    NK_STEP_SUB_FROM, /* y - x */
    NK_STEP_MUL,
    NK_STEP_NEG,
    NK_STEP_ABS,
    NK_STEP_SQRT,
    NK_STEP_CONVERT,  /* from i32 */
    NK_STEP_AT_LEAST, /* MAX, where y is +0 or more */
    NK_STEP_AT_MOST,  /* MIN, where y is +0 or more */
    NK_STEP_COUNT
} nk_pair_step;

/* Between lanes[channel][i] and element i * stride + channel. Several channels have no gaps. */
typedef void (*nk_transfer)(void *const *lanes, void *memory, int64_t stride, int channels,
                            int64_t count);

typedef void (*nk_gather)(void *out, const void *table, int64_t table_count, const void *positions,
                          nk_lane position_lane, int64_t count);

/* NK_CHECK_INDEX. Returns false, and the first index out of range, if there is one. */
typedef bool (*nk_check_index)(void *out, const void *indices, int64_t size, int64_t count,
                               int64_t *outside);

typedef struct nk_tile_memory {
    nk_transfer load[NK_STORAGE_END];
    nk_transfer store[NK_STORAGE_END];
    nk_gather gather[NK_STORAGE_END];
} nk_tile_memory;

typedef struct nk_tile_positions {
    nk_check_index check[NK_LANE_COUNT];
    void (*count[NK_LANE_COUNT])(void *out, int64_t first, int64_t stride, int64_t count);

    /* Repeats each of `rows` lanes `columns` times. It may write 64 bytes past the end. */
    void (*repeat[NK_LANE_COUNT])(void *out, const void *lanes, int64_t rows, int64_t columns);
} nk_tile_positions;

typedef struct nk_elementwise {
    /* NULL for what nk_maths has, and for the opcodes that the tables below serve. `operand` is the
     * lane of the last operand. NK_BITCAST copies. */
    nk_map_kernel (*find)(nk_opcode opcode, nk_lane result, nk_lane operand);

    /* The kernel for second(first(a, b), c), or NULL. With NK_STEP_NONE first it is second(a, c).
     */
    nk_map_kernel (*find_pair)(nk_pair_step first, nk_pair_step second);

    const nk_tile_memory *memory;
    const nk_tile_positions *positions;
    int uniform_bytes; /* how much of NK_UNIFORM_BYTES these kernels read */
} nk_elementwise;

static inline int nk_lane_size(nk_lane lane)
{
    return lane == NK_LANE_F64 || lane == NK_LANE_I64 ? 8 : 4;
}

/* The ends of an 8- or 16-bit integer storage. */
static inline int32_t nk_storage_least(nk_storage storage)
{
    return storage == NK_I8 ? INT8_MIN : storage == NK_I16 ? INT16_MIN : 0;
}

static inline int32_t nk_storage_most(nk_storage storage)
{
    return nk_storage_least(storage) + (storage == NK_U8 || storage == NK_I8 ? 0xFF : 0xFFFF);
}

#endif
