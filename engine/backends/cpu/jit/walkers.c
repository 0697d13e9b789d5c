/* How generated code finds its way through the streams. In the tail, a stream that is read or
 * written in whole vectors goes through a mask, and any other through a copy in the scratch. */
#include "backends/cpu/jit/function.h"

#include "backends/cpu/jit/call_out.h"
#include "base/checked.h"

static const int walking_registers[] = {NP_R8,  NP_R9,  NP_R10, NP_R11, NP_RBX,
                                        NP_RBP, NP_R12, NP_R13, NP_R14, NP_R15};

static np_rm cursor_field(int stream, size_t field)
{
    return np_memory(NP_MAP_CALL, (int64_t)(offsetof(np_map_call, streams) +
                                            (size_t)stream * sizeof(np_stream_cursor) + field));
}

static np_rm row_start(int stream)
{
    return cursor_field(stream, offsetof(np_stream_cursor, at));
}

static bool needs_stage(const np_stream *stream)
{
    bool dense = stream->column_stride == stream->channels;
    bool in_vectors = nk_storage_size(stream->storage) == 4 ||
                      (stream->storage == NK_U8 && stream->channels == 4);
    return !dense || !in_vectors;
}

/* A window on these gives the mask of any part of any tail. */
static void add_tail_masks(np_jit_function *f)
{
    np_jit_graph *g = f->graph;
    int words = NP_MAX_CHANNELS * g->lanes;
    f->tail_masks = 4 * ((int)g->pool.count + words);
    for (int i = 0; i < 2 * words; i++) {
        NP_PUSH(g->sink->work, &g->pool, i < words ? -1 : 0);
    }
}

void np_jit_plan_walkers(np_jit_function *f, const bool *needed)
{
    const np_jit_graph *g = f->graph;
    const np_stream *streams = g->program->streams;
    for (size_t i = 0; i < g->nodes.count; i++) {
        const np_jit_node *node = &g->nodes.items[i];
        if (needed[i] && node->in_stream && streams[node->stream].role != NP_STREAM_TABLE) {
            f->walkers[node->stream].used = true;
            f->walkers[node->stream].walks |= node->level == NP_JIT_EACH_VECTOR;
        }
    }
    size_t taken = 0;
    for (int i = 0; i < g->program->stream_count; i++) {
        np_jit_walker *walker = &f->walkers[i];
        if (walker->walks && taken < NP_COUNT(walking_registers)) {
            f->general_registers |= 1U << walking_registers[taken];
            walker->position = np_register(walking_registers[taken++]);
        } else if (walker->walks) {
            walker->position = np_memory(NP_SCRATCH, np_jit_reserve(f, sizeof(char *)));
        }
        if (walker->walks && streams[i].role != NP_STREAM_COUNTER && needs_stage(&streams[i])) {
            walker->stage = np_jit_reserve(f, g->lanes * streams[i].channels *
                                                  nk_storage_size(streams[i].storage));
        }
    }
    add_tail_masks(f);
}

void np_jit_begin_row(np_jit_function *f)
{
    for (int i = 0; i < f->graph->program->stream_count; i++) {
        np_rm position = f->walkers[i].position;
        if (f->walkers[i].walks) {
            np_emit_general(&f->code, NP_MOVE_TO_REG,
                            position.memory ? NP_TEMPORARY : position.base, row_start(i));
        }
        if (position.memory) {
            np_emit_general(&f->code, NP_MOVE_TO_RM, NP_TEMPORARY, position);
        }
    }
}

void np_jit_prefetch(np_jit_function *f, int columns)
{
    enum { LINE = 64, FARTHEST = 1 << 18 };
    for (int i = 0; i < 64 && i < f->graph->program->stream_count; i++) {
        const np_jit_walker *walker = &f->walkers[i];
        int64_t bytes = np_column_bytes(&f->graph->program->streams[i]);
        bool wanted = f->hints.prefetched >> i & 1 && walker->walks && !walker->position.memory &&
                      f->hints.lookahead * bytes <= FARTHEST;
        for (int64_t at = 0; wanted && at < columns * bytes; at += LINE) {
            np_emit_prefetch(&f->code,
                             np_memory(walker->position.base, f->hints.lookahead * bytes + at));
        }
    }
}

void np_jit_advance(np_jit_function *f, int columns)
{
    const np_program *program = f->graph->program;
    for (int i = 0; i < program->stream_count; i++) {
        if (f->walkers[i].walks) {
            np_emit_immediate(&f->code, NP_ADD, f->walkers[i].position,
                              columns * np_column_bytes(&program->streams[i]));
        }
    }
}

void np_jit_next_row(np_jit_function *f)
{
    for (int i = 0; i < f->graph->program->stream_count; i++) {
        if (f->walkers[i].used) {
            np_emit_general(&f->code, NP_MOVE_TO_REG, NP_TEMPORARY,
                            cursor_field(i, offsetof(np_stream_cursor, row_step)));
            np_emit_general(&f->code, NP_ADD_TO_RM, NP_TEMPORARY, row_start(i));
        }
    }
}

/* Copies the tail's elements to or from the stage, where they lie side by side. */
static void stage_stream(np_jit_function *f, const np_stream *stream, const np_jit_walker *walker)
{
    enum { STAGED = NP_R8, ELEMENT = NP_R9 };
    static const int borrowed[] = {NP_COLUMNS, STAGED, ELEMENT};
    np_x86_code *a = &f->code;
    int size = nk_storage_size(stream->storage);
    bool reads = stream->role == NP_STREAM_READ;
    np_emit_general(a, NP_MOVE_TO_REG, NP_TEMPORARY, walker->position);
    for (size_t i = 0; i < NP_COUNT(borrowed); i++) {
        np_emit_push(a, borrowed[i]);
    }
    np_emit_multiply(a, NP_COLUMNS, np_register(NP_COLUMNS), stream->channels);
    np_emit_general(a, NP_ADDRESS_TO_REG, STAGED, np_memory(NP_SCRATCH, walker->stage));
    size_t loop = a->count;
    np_emit_narrow_move(a, NP_MOVE_TO_REG, size, ELEMENT,
                        np_memory(reads ? NP_TEMPORARY : STAGED, 0));
    np_emit_narrow_move(a, NP_MOVE_TO_RM, size, ELEMENT,
                        np_memory(reads ? STAGED : NP_TEMPORARY, 0));
    np_emit_immediate(a, NP_ADD, np_register(NP_TEMPORARY),
                      np_column_bytes(stream) / stream->channels);
    np_emit_immediate(a, NP_ADD, np_register(STAGED), size);
    np_emit_immediate(a, NP_SUBTRACT, np_register(NP_COLUMNS), 1);
    np_emit_jump(a, NP_IF_NOT_ZERO, loop);
    for (size_t i = NP_COUNT(borrowed); i-- > 0;) {
        np_emit_pop(a, borrowed[i]);
    }
}

void np_jit_stage_tail(np_jit_function *f, np_stream_role role)
{
    const np_program *program = f->graph->program;
    for (int i = 0; i < program->stream_count; i++) {
        if (f->walkers[i].stage != 0 && program->streams[i].role == role) {
            stage_stream(f, &program->streams[i], &f->walkers[i]);
        }
    }
}

np_rm np_jit_address(np_jit_function *f, const np_jit_node *node, int copy, bool tail)
{
    const np_stream *stream = &f->graph->program->streams[node->stream];
    const np_jit_walker *walker = &f->walkers[node->stream];
    bool walks = walker->walks && node->level == NP_JIT_EACH_VECTOR;
    if (walks && tail && walker->stage != 0) {
        return np_memory(NP_SCRATCH,
                         walker->stage + node->offset / (stream->column_stride / stream->channels));
    }
    np_rm position = walks ? walker->position : row_start(node->stream);
    if (position.memory) {
        np_emit_general(&f->code, NP_MOVE_TO_REG, NP_TEMPORARY, position);
    }
    int64_t ahead = walks ? copy * f->graph->lanes * np_column_bytes(stream) : 0;
    return np_memory(position.memory ? NP_TEMPORARY : position.base, node->offset + ahead);
}

size_t np_jit_load_run(np_jit_function *f, const np_jit_node *gather, int positions, int result)
{
    np_x86_code *a = &f->code;
    int64_t last_start = f->graph->program->streams[gather->stream].table_count - f->graph->lanes;
    np_rm first = np_memory(NP_SCRATCH, offsetof(np_call_out_vectors, a));
    NP_EMIT(a, NP_X86_EXTRACT_32, 16, positions, .rm = first);
    np_emit_narrow_move(a, NP_MOVE_TO_REG, 4, NP_TEMPORARY, first);
    np_emit_immediate(a, NP_COMPARE, np_register(NP_TEMPORARY), 0);
    size_t at_start = np_emit_jump(a, NP_IF_ZERO, 0);
    np_emit_immediate(a, NP_COMPARE, np_register(NP_TEMPORARY), last_start + 1);
    size_t near_end = np_emit_jump(a, NP_IF_AT_LEAST, 0);
    np_emit_multiply(a, NP_TEMPORARY, np_register(NP_TEMPORARY), 4);
    np_emit_general(a, NP_ADD_TO_REG, NP_TEMPORARY, row_start(gather->stream));
    NP_EMIT(a, NP_X86_LOAD, f->vector_bytes, result, .rm = np_memory(NP_TEMPORARY, 0));
    size_t done = np_emit_jump(a, NP_ALWAYS, 0);
    np_land_jump(a, at_start);
    np_land_jump(a, near_end);
    return done;
}

bool np_jit_needs_tail_mask(const np_jit_function *f, const np_jit_node *node)
{
    return (node->op == NP_X86_LOAD || node->op == NP_X86_STORE) &&
           f->walkers[node->stream].stage == 0;
}

void np_jit_move_masked(np_jit_function *f, const np_jit_node *node, int reg, int mask)
{
    int64_t column_bytes = np_column_bytes(&f->graph->program->streams[node->stream]);
    np_rm window = np_memory(NP_CONSTANTS, f->tail_masks + node->offset);
    window.index = NP_TEMPORARY;
    window.scale = 1;
    np_emit_multiply(&f->code, NP_TEMPORARY, np_register(NP_COLUMNS), -column_bytes);
    NP_EMIT(&f->code, NP_X86_LOAD, f->vector_bytes, mask, .rm = window);
    bool loads = node->op == NP_X86_LOAD;
    np_rm memory = np_jit_address(f, node, 0, true);
    if (f->code.evex) {
        NP_EMIT(&f->code, NP_X86_MASK_OF_SIGNS, f->vector_bytes, NP_SPARE_MASK,
                .rm = np_register(mask));
        NP_EMIT(&f->code, node->op, f->vector_bytes, reg, .rm = memory, .mask = NP_SPARE_MASK,
                .zeroing = loads);
    } else {
        NP_EMIT(&f->code, loads ? NP_X86_LOAD_WHERE : NP_X86_STORE_WHERE, f->vector_bytes, reg,
                mask, memory);
    }
}
