/* Fused maps. A thread takes a pack of neighbouring columns, and loads all of it before it computes
 * any, in words of up to 16 bytes where the memory is aligned. */
#include "backends/gpu/nest.h"
#include "backends/gpu/primitives.h"

enum { WIDEST_WORD = 16, MOST_UNROLLED = 512, MATHS_COST = 24, TILE = 32 };

static bool has_memory(const np_stream *stream)
{
    return stream->role == NP_STREAM_READ || stream->role == NP_STREAM_WRITE;
}

static int columns_per_thread(const np_nest_text *t)
{
    const np_program *program = &t->nest->program;
    int pack = WIDEST_WORD;
    int cost = 0;
    for (const np_stream *s = program->streams; s < program->streams + program->stream_count; s++) {
        if (has_memory(s) && s->column_stride) {
            pack = (int)np_least(pack, WIDEST_WORD / nk_storage_size(s->storage));
        }
    }
    for (int i = 0; i < program->instruction_count; i++) {
        const nk_opcode opcode = program->instructions[i].opcode;
        cost += np_is_maths_function(opcode) ? MATHS_COST : opcode != NK_CONSTANT;
    }
    const bool has_rows = t->first < t->last && !t->nest->range;
    while (pack > 1 &&
           (pack * cost > MOST_UNROLLED || (has_rows && pack / 2 >= t->nest->extents[t->last]))) {
        pack /= 2;
    }
    return pack;
}

/* Declares pn, the address of a stream's pack, and xn, its copy in registers. */
static void declare_pack(const np_nest_text *t, int i, int pack, const char *place)
{
    const np_stream *stream = &t->nest->program.streams[i];
    const char *type = np_kernel_type((neap_type)stream->storage);
    const int word = pack * nk_storage_size(stream->storage);
    np_kernel_line(t->k, "GLOBAL %s *p%d = %s; union { %s%d%s words[%d]; %s items[%d]; } x%d;",
                   type, i, place, "u", word < WIDEST_WORD ? 8 * word : 32,
                   word < WIDEST_WORD ? "" : "x4", stream->channels, type, pack * stream->channels,
                   i);
    t->places[i] = NP_KERNEL_TEXT(t->k, "(x%d.items + column * %d)", i, stream->channels);
}

static void move_pack(const np_nest_text *t, int i, int pack)
{
    np_kernel *k = t->k;
    const np_stream *stream = &t->nest->program.streams[i];
    const bool writes = stream->role == NP_STREAM_WRITE;
    const bool is_dense = stream->column_stride == stream->channels;
    const int word = pack * nk_storage_size(stream->storage);
    if (is_dense && pack > 1) {
        const char *type = word < WIDEST_WORD ? NP_KERNEL_TEXT(k, "u%d", 8 * word) : "u32x4";
        const char *sides[] = {NP_KERNEL_TEXT(k, "x%d.words[e]", i),
                               NP_KERNEL_TEXT(k, "((GLOBAL %s *)p%d)[e]", type, i)};
        np_kernel_line(k,
                       "if (live == %d && (size_t)p%d %% %d == 0) "
                       "{ UNROLL for (int e = 0; e < %d; e++) %s = %s; } else",
                       pack, i, word, stream->channels, sides[writes], sides[!writes]);
    }
    const char *sides[] = {
        NP_KERNEL_TEXT(k, "x%d.items[e]", i),
        NP_KERNEL_TEXT(k, "p%d[e * %s]", i,
                       is_dense ? "1" : np_kernel_argument(k, stream->column_stride))};
    np_kernel_line(k, "{ UNROLL for (int e = 0; e < %d; e++) if (e < live * %d) %s = %s;%s }",
                   pack * stream->channels, stream->channels, sides[writes], sides[!writes],
                   writes ? "" : NP_KERNEL_TEXT(k, " else %s = 0;", sides[0]));
}

static void load_stream(const np_nest_text *t, int i, int pack)
{
    np_kernel *k = t->k;
    const np_stream *stream = &t->nest->program.streams[i];
    const char *place = t->places[i] = np_nest_place(t, i, np_kernel_address, true);
    if (stream->role == NP_STREAM_COUNTER) {
        t->places[i] = NP_KERNEL_TEXT(k, "%s + LEAST(column, live - 1) * %s", place,
                                      np_kernel_argument(k, stream->column_stride));
    } else if (stream->role == NP_STREAM_WRITE) {
        declare_pack(t, i, pack, place);
    } else if (stream->column_stride) {
        declare_pack(t, i, pack, place);
        move_pack(t, i, pack);
    }
}

static void compile_packs(const np_nest_text *t)
{
    np_kernel *k = t->k;
    const np_program *program = &t->nest->program;
    int steps[NP_MAX_LOOPS] = {0};
    const int pack = steps[t->last] = columns_per_thread(t);
    const int64_t packs = np_nest_coordinates(t, "ITEM", steps);
    NP_KERNEL_NUMBERS(k, "packs columns", packs, t->nest->extents[t->last]);
    np_kernel_line(k, "if (ITEM >= packs) return;\nconst int live = LEAST(columns - c%d, %d);",
                   t->last, pack);
    for (int i = 0; i < program->stream_count; i++) {
        load_stream(t, i, pack);
    }
    np_kernel_line(k, "UNROLL for (int column = 0; column < %d; column++) {", pack);
    np_nest_program(t, "column < live");
    np_kernel_line(k, "}");
    for (int i = 0; i < program->stream_count; i++) {
        if (program->streams[i].role == NP_STREAM_WRITE) {
            move_pack(t, i, pack);
        }
    }
    np_kernel_finish(k, "map", np_ceil_div(packs, k->threads));
}

/* Opens a walk over the tile in which neighbouring threads move along `quick`. */
static void walk_tile(const np_nest_text *t, int quick, int slow)
{
    np_kernel *k = t->k;
    const char *quick_end = np_kernel_argument(k, t->nest->extents[quick]);
    const char *slow_end = np_kernel_argument(k, t->nest->extents[slow]);
    np_kernel_line(k,
                   "UNROLL for (int turn = 0; turn < %d; turn += THREADS) {\n"
                   "const int quick = (turn + THREAD) %% %d, slow = (turn + THREAD) / %d;\n"
                   "const index c%d = b%d + quick, c%d = b%d + slow;\n"
                   "if (c%d < %s && c%d < %s) {",
                   TILE * TILE, TILE, TILE, quick, quick, slow, slow, quick, quick_end, slow,
                   slow_end);
}

/* Transposed operands pass through local memory, so that both sides are coalesced. A tile's rows
 * are one longer, which spreads its columns over the banks. */
static void compile_tiles(const np_nest_text *t, int crossed)
{
    np_kernel *k = t->k;
    const np_program *program = &t->nest->program;
    int steps[NP_MAX_LOOPS] = {0};
    steps[crossed] = steps[t->last] = TILE;
    const int64_t tiles = np_nest_coordinates(t, "GROUP", steps);
    np_kernel_line(k, "const index b%d = c%d, b%d = c%d;", crossed, crossed, t->last, t->last);
    walk_tile(t, crossed, t->last);
    int64_t room = np_gpu_group_bytes(k);
    for (int i = 0; i < program->stream_count; i++) {
        const int64_t bytes = TILE * (TILE + 1) * nk_storage_size(program->streams[i].storage);
        t->places[i] = np_nest_place(t, i, np_kernel_address, true);
        if (np_nest_crosses(t->nest, i, crossed) && bytes <= room) {
            room -= bytes;
            np_kernel_local(k, NP_KERNEL_TEXT(k, "t%d", i), (neap_type)program->streams[i].storage,
                            TILE * (TILE + 1));
            np_kernel_line(k, "t%d[slow * %d + quick] = *%s;", i, TILE + 1, t->places[i]);
            t->places[i] = NP_KERNEL_TEXT(k, "(t%d + quick * %d + slow)", i, TILE + 1);
        }
    }
    np_kernel_line(k, "} }\nBARRIER();");
    walk_tile(t, t->last, crossed);
    np_nest_program(t, "1");
    np_kernel_line(k, "} }");
    np_kernel_finish(k, "crossed_map", tiles);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    np_kernel k = np_kernel_begin(sink);
    const np_nest_text t = np_nest_begin(&k, stage->nest);
    const int crossed = np_nest_crossed_loop(stage->nest);
    if (crossed >= 0 && stage->nest->program.instruction_count <= MOST_UNROLLED) {
        compile_tiles(&t, crossed);
    } else {
        compile_packs(&t);
    }
}

const np_gpu_primitive np_gpu_map = {compile};
