/* The nodes that read streams, counters and tables. */
#include "backends/cpu/jit/graph.h"

static const np_x86_op widenings[NK_STORAGE_END] = {
    [NK_BOOL] = NP_X86_WIDEN_U8, [NK_U8] = NP_X86_WIDEN_U8,   [NK_I8] = NP_X86_WIDEN_I8,
    [NK_U16] = NP_X86_WIDEN_U16, [NK_I16] = NP_X86_WIDEN_I16, [NK_F16] = NP_X86_WIDEN_F16,
    [NK_I32] = NP_X86_LOAD,      [NK_F32] = NP_X86_LOAD};

static int read_at(np_jit_graph *g, int stream, int64_t offset, np_jit_node node)
{
    node.in_stream = true;
    node.stream = stream;
    node.offset = (int)offset;
    node.level = node.level == NP_JIT_NEVER ? NP_JIT_EACH_VECTOR : node.level;
    return np_jit_add_node(g, &node);
}

/* From elements side by side in a register. */
static int widened(np_jit_graph *g, nk_storage storage, int packed)
{
    return nk_storage_size(storage) == 4 ? packed : NP_NODE(g, widenings[storage], {0, packed});
}

/* A byte that is not 0 becomes -1. */
static int as_mask(np_jit_graph *g, int bytes)
{
    int negated = NP_NODE(g, NP_X86_I32_SUB, {np_jit_splat(g, 0), bytes});
    return NP_NODE(g, NP_X86_SHIFT_RIGHT, {0, negated}, 31);
}

static np_x86_op broadcast_of(int size)
{
    return size == 1 ? NP_X86_BROADCAST_8 : size == 2 ? NP_X86_BROADCAST_16 : NP_X86_BROADCAST_32;
}

/* Single loads are as quick as a gather instruction, and on some CPUs much quicker. */
static int load_strided(np_jit_graph *g, int stream)
{
    const np_stream *s = &g->program->streams[stream];
    int size = nk_storage_size(s->storage);
    np_x86_op insert = size == 1   ? NP_X86_INSERT_8
                       : size == 2 ? NP_X86_INSERT_16
                                   : NP_X86_INSERT_32;
    int per_quarter = 16 / size;
    int packed = 0;
    for (int first = 0; first < g->lanes; first += per_quarter) {
        int quarter = read_at(g, stream, first * np_column_bytes(s),
                              (np_jit_node){broadcast_of(size), .bytes = 16});
        for (int i = 1; i < per_quarter && i < g->lanes; i++) {
            quarter = read_at(g, stream, (first + i) * np_column_bytes(s),
                              (np_jit_node){insert, {quarter}, i, .bytes = 16});
        }
        packed = first == 0 ? quarter
                            : NP_NODE(g, NP_X86_INSERT_128, {packed, quarter}, first / per_quarter);
    }
    return widened(g, s->storage, packed);
}

/* Leaves four pixels of three bytes in each 128 bits. On AVX2 the second four begin at byte 4. */
static int load_triples(np_jit_graph *g, int stream)
{
    int low = read_at(g, stream, 0, (np_jit_node){NP_X86_LOAD, .bytes = 2 * g->lanes});
    if (!np_jit_is_wide(g)) {
        return read_at(g, stream, 8, (np_jit_node){NP_X86_INSERT_128, {low}, 1});
    }
    static const int32_t spread[16] = {0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
    int all = read_at(g, stream, 32, (np_jit_node){NP_X86_INSERT_128, {low}, 2});
    return NP_NODE(g, NP_X86_PERMUTE, {np_jit_constant(g, spread, 16), all});
}

static void load_pixels(np_jit_graph *g, int stream, int count, int *channels)
{
    int pixels =
        count == 3 ? load_triples(g, stream) : read_at(g, stream, 0, (np_jit_node){NP_X86_LOAD});
    int second_start = count == 3 && !np_jit_is_wide(g) ? 4 : 0;
    for (int c = 0; c < count; c++) {
        uint32_t order[8];
        for (int i = 0; i < 8; i++) {
            order[i] = 0x80808000U | (uint32_t)(i / 4 * second_start + i % 4 * count + c);
        }
        channels[c] = NP_NODE(g, NP_X86_SHUFFLE_BYTES, {pixels, np_jit_constant(g, order, 8)});
    }
}

void np_jit_load(np_jit_graph *g, int stream, bool varies, int channels[NP_MAX_CHANNELS])
{
    const np_stream *s = &g->program->streams[stream];
    int size = nk_storage_size(s->storage);
    if (!varies) {
        for (int c = 0; c < s->channels; c++) {
            int element = read_at(g, stream, c * size,
                                  (np_jit_node){broadcast_of(size), .level = NP_JIT_EACH_ROW});
            channels[c] = widened(g, s->storage, element);
        }
    } else if (s->column_stride != s->channels) {
        channels[0] = load_strided(g, stream);
    } else if (s->storage == NK_U8 && s->channels >= 3) {
        load_pixels(g, stream, s->channels, channels);
    } else {
        for (int c = 0; c < s->channels; c++) {
            channels[c] =
                read_at(g, stream, c * g->lanes * size, (np_jit_node){widenings[s->storage]});
        }
        if (s->channels > 1) {
            np_jit_deinterleave(g, channels, s->channels);
        }
    }
    for (int c = 0; c < s->channels && s->storage == NK_BOOL; c++) {
        channels[c] = as_mask(g, channels[c]);
    }
}

int np_jit_count(np_jit_graph *g, int stream, bool varies)
{
    np_jit_level level = varies ? NP_JIT_EACH_VECTOR : NP_JIT_EACH_ROW;
    int first =
        read_at(g, stream, 0, (np_jit_node){NP_X86_FROM_GENERAL, .bytes = 16, .level = level});
    int firsts = NP_NODE(g, NP_X86_BROADCAST_32, {0, first});
    if (!varies) {
        return firsts;
    }
    int32_t steps[NP_JIT_MOST_LANES];
    for (int i = 0; i < g->lanes; i++) {
        steps[i] = (int32_t)(i * g->program->streams[stream].column_stride);
    }
    return NP_NODE(g, NP_X86_I32_ADD, {firsts, np_jit_constant(g, steps, g->lanes)});
}

static int gather_words(np_jit_graph *g, int stream, int indices, int scale, bool is_run)
{
    return read_at(
        g, stream, 0,
        (np_jit_node){NP_X86_GATHER, {indices}, scale, .level = NP_JIT_EACH_ROW, .is_run = is_run});
}

/* A narrow element comes in the four bytes that end with it, or else in the table's first four. */
int np_jit_gather(np_jit_graph *g, int stream, int positions, bool is_run)
{
    nk_storage storage = g->program->streams[stream].storage;
    int size = nk_storage_size(storage);
    if (size == 4) {
        return gather_words(g, stream, positions, 4, is_run);
    }
    int wanted = NP_NODE(g, NP_X86_I32_SUB, {positions, np_jit_splat(g, 4 / size - 1)});
    int first = NP_NODE(g, NP_X86_I32_MAX, {wanted, np_jit_splat(g, 0)});
    int excess = NP_NODE(g, NP_X86_I32_SUB, {first, wanted});
    int bits = NP_NODE(g, NP_X86_SHIFT_LEFT, {0, excess}, size == 1 ? 3 : 4);
    int top = NP_NODE(g, NP_X86_SHIFT_LEFT_BY, {gather_words(g, stream, first, size, false), bits});
    bool is_signed = storage == NK_I8 || storage == NK_I16;
    int element = NP_NODE(g, is_signed ? NP_X86_SHIFT_RIGHT : NP_X86_SHIFT_RIGHT_LOGICAL, {0, top},
                          32 - 8 * size);
    if (storage == NK_F16) {
        return widened(g, storage, np_jit_pack(g, NK_U16, element));
    }
    return storage == NK_BOOL ? as_mask(g, element) : element;
}
