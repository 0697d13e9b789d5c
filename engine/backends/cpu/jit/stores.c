/* The nodes that write streams. */
#include "backends/cpu/jit/graph.h"

static int write_at(np_jit_graph *g, int stream, int64_t offset, np_jit_node node)
{
    node.in_stream = true;
    node.stream = stream;
    node.offset = (int)offset;
    node.level = NP_JIT_EACH_VECTOR;
    return np_jit_add_node(g, &node);
}

/* The first 8, 16, 32 or 64 bytes of a register. */
static int write_low(np_jit_graph *g, int stream, int offset, int value, int bytes)
{
    np_jit_node store = {
        bytes == 8 ? NP_X86_STORE_64 : NP_X86_STORE, {value}, .bytes = bytes < 16 ? 16 : bytes};
    return write_at(g, stream, offset, store);
}

static int quarter_of(np_jit_graph *g, int value, int quarter)
{
    return quarter == 0 ? value : NP_NODE(g, NP_X86_EXTRACT_128, {value}, quarter);
}

/* Packing works within each 128 bits. This brings together the first `words` of each, then the
 * next, and so on. */
static int close_up(np_jit_graph *g, int value, int words, int span)
{
    int quarters = g->lanes / 4;
    int32_t order[NP_JIT_MOST_LANES];
    for (int i = 0; i < g->lanes; i++) {
        int run = i / words;
        order[i] = (run % quarters * 4 + run / quarters * words + i % words) % g->lanes;
    }
    return NP_NODE(g, NP_X86_PERMUTE, {np_jit_constant(g, order, g->lanes), value}, .span = span);
}

/* With a span of 4, the bytes of four copies. */
static int pack_bytes(np_jit_graph *g, nk_storage storage, int lanes, int span)
{
    if (storage == NK_BOOL) {
        lanes = NP_NODE(g, NP_X86_SHIFT_RIGHT_LOGICAL, {0, lanes}, 31);
    }
    int words = NP_NODE(g, NP_X86_PACK_I16, {lanes, lanes}, .span = span / 2);
    int bytes = NP_NODE(g, storage == NK_I8 ? NP_X86_PACK_I8 : NP_X86_PACK_U8, {words, words},
                        .span = span);
    return close_up(g, bytes, 1, span);
}

int np_jit_pack(np_jit_graph *g, nk_storage storage, int lanes)
{
    if (storage == NK_F16) {
        return NP_NODE(g, NP_X86_PACK_F16, {lanes});
    }
    if (nk_storage_size(storage) == 2) {
        return close_up(
            g, NP_NODE(g, storage == NK_I16 ? NP_X86_PACK_I16 : NP_X86_PACK_U16, {lanes, lanes}), 2,
            0);
    }
    return nk_storage_size(storage) == 1 ? pack_bytes(g, storage, lanes, 0) : lanes;
}

static void store_strided(np_jit_graph *g, int stream, int lanes)
{
    const np_stream *s = &g->program->streams[stream];
    int size = nk_storage_size(s->storage);
    np_x86_op extract = size == 1   ? NP_X86_EXTRACT_8
                        : size == 2 ? NP_X86_EXTRACT_16
                                    : NP_X86_EXTRACT_32;
    int per_quarter = 16 / size;
    int packed = np_jit_pack(g, s->storage, lanes);
    for (int first = 0; first < g->lanes; first += per_quarter) {
        int quarter = quarter_of(g, packed, first / per_quarter);
        for (int i = 0; i < per_quarter && i < g->lanes; i++) {
            write_at(g, stream, (first + i) * np_column_bytes(s),
                     (np_jit_node){extract, {quarter}, i, .bytes = 16});
        }
    }
}

static void store_pixels(np_jit_graph *g, int stream, int count, const int *channels)
{
    int first_two = NP_NODE(g, NP_X86_PACK_I16, {channels[0], channels[1]});
    int last_two = NP_NODE(g, NP_X86_PACK_I16, {channels[2], channels[count - 1]});
    int planes = NP_NODE(g, NP_X86_PACK_U8, {first_two, last_two});
    uint8_t order[16];
    for (int i = 0; i < 16; i++) {
        order[i] = (uint8_t)(i % count * 4 + i / count % 4);
    }
    int pixels = NP_NODE(g, NP_X86_SHUFFLE_BYTES, {planes, np_jit_constant(g, order, 4)});
    if (count == 4) {
        write_low(g, stream, 0, pixels, 4 * g->lanes);
        return;
    }
    pixels = close_up(g, pixels, 3, 0);
    write_low(g, stream, 0, pixels, 2 * g->lanes);
    write_low(g, stream, 2 * g->lanes, quarter_of(g, pixels, g->lanes / 8), g->lanes);
}

static void store_bytes(np_jit_graph *g, int stream, nk_storage storage, int lanes)
{
    int one = write_low(g, stream, 0, np_jit_pack(g, storage, lanes), g->lanes);
    g->nodes.items[one].superseded = true;
    write_at(g, stream, 0,
             (np_jit_node){NP_X86_STORE, {pack_bytes(g, storage, lanes, 4)}, .span = 4});
}

void np_jit_store(np_jit_graph *g, int stream, int channels[NP_MAX_CHANNELS])
{
    const np_stream *s = &g->program->streams[stream];
    int bytes = nk_storage_size(s->storage) * g->lanes;
    if (s->column_stride != s->channels) {
        store_strided(g, stream, channels[0]);
    } else if (s->storage == NK_U8 && s->channels >= 3) {
        store_pixels(g, stream, s->channels, channels);
    } else if (np_column_bytes(s) == 1) {
        store_bytes(g, stream, s->storage, channels[0]);
    } else {
        if (s->channels > 1) {
            np_jit_interleave(g, channels, s->channels);
        }
        for (int c = 0; c < s->channels; c++) {
            write_low(g, stream, c * bytes, np_jit_pack(g, s->storage, channels[c]), bytes);
        }
    }
}
