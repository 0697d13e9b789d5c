/* Planning a row or band step: how far each member runs ahead, and the rings between them. */
#include "backends/cpu/rows_state.h"

#include "backends/cpu/primitives.h"
#include "backends/cpu/softmax.h"
#include "ir/stencil.h"

enum { CHUNK_BYTES = 12 * 1024, MOST_CHUNK_ROWS = 1024 };

typedef struct ring {
    int64_t lead;   /* of its writer */
    int64_t oldest; /* the least lead of a row that a reader still needs */
    np_row_source source;
} ring;

typedef struct compiler {
    np_sink *sink;
    const np_group *group;
    np_rows_step *state;
    np_step step;
    ring *rings; /* per inner buffer */
    int at;      /* the stage being visited */
} compiler;

static ring *ring_of(const compiler *c, const np_buffer *buffer)
{
    for (int i = 0; i < c->group->inner_count; i++) {
        if (c->group->inner[i] == buffer) {
            return &c->rings[i];
        }
    }
    return NULL;
}

static void take_lead(void *user, np_buffer *buffer, bool writes)
{
    compiler *c = user;
    const ring *written = writes ? ring_of(c, buffer) : NULL;
    np_row_member *m = &c->state->members[c->at];
    m->lead = written ? np_most(m->lead, written->lead) : m->lead;
}

static void pass_lead(void *user, np_buffer *buffer, bool writes)
{
    compiler *c = user;
    const np_stage *stage = c->group->stages[c->at];
    int64_t lead = c->state->members[c->at].lead;
    ring *used = ring_of(c, buffer);
    if (!used) {
        return;
    }
    int64_t reach = 0;
    if (stage->kind == NP_STENCIL && !writes) {
        reach = np_least(((const np_stencil_details *)stage->details)->height / 2, c->group->rows);
    }
    used->lead = np_most(used->lead, lead + reach);
    used->oldest = np_least(used->oldest, lead - reach);
}

static void find_leads(compiler *c)
{
    for (int i = 0; i < c->group->inner_count; i++) {
        c->rings[i].oldest = INT64_MAX;
    }
    for (c->at = c->group->stage_count - 1; c->at >= 0; c->at--) {
        np_stage_visit(c->group->stages[c->at], take_lead, c);
        np_stage_visit(c->group->stages[c->at], pass_lead, c);
        c->state->warm_up = np_most(c->state->warm_up, 2 * c->state->members[c->at].lead);
    }
    c->state->warm_up = np_round_up(c->state->warm_up, c->state->chunk);
}

static size_t reserve(compiler *c, int64_t bytes)
{
    if (c->step.scratch_bytes > (size_t)NP_DIM_LIMIT) {
        np_raise(c->sink->trap, NEAP_ERROR_LIMIT, "a step's scratch would pass the memory limit");
    }
    return np_step_reserve(&c->step, bytes);
}

static void lay_out_rings(compiler *c)
{
    const np_rows_step *state = c->state;
    for (int i = 0; i < c->group->inner_count; i++) {
        ring *r = &c->rings[i];
        int64_t row_bytes = c->group->inner[i]->bytes / state->rows;
        /* An odd number of cache lines spreads a column of rows over the cache's sets. */
        int64_t pitch =
            state->padded ? (np_ceil_div(row_bytes, NP_ALIGNMENT) | 1) * NP_ALIGNMENT : row_bytes;
        int64_t size = state->chunk;
        while (size < np_least(state->chunk + r->lead - r->oldest, state->rows)) {
            size *= 2;
        }
        np_place place = {-1, (int64_t)reserve(c, np_least(size, state->rows) * pitch)};
        r->source = (np_row_source){place, row_bytes, pitch, size - 1};
    }
}

static np_row_source source_of(compiler *c, const np_access *access, bool writes)
{
    const ring *inner = ring_of(c, access->buffer);
    if (inner) {
        return inner->source;
    }
    int64_t bytes = np_access_bytes(access) / c->state->rows;
    return (np_row_source){(writes ? np_sink_write : np_sink_read)(c->sink, access), bytes, bytes,
                           -1};
}

/* A row step's first member would wait for its next chunk, so a map after it fetches that,
 * if it has maths to do meanwhile. */
static np_map_hints prefetch_hints(const compiler *c, const np_loop_nest *nest)
{
    int64_t iterations = np_nest_iterations(nest);
    np_map_hints hints = {.lookahead = iterations / c->state->rows * c->state->chunk};
    const np_stage *first = c->group->stages[0];
    bool has_time = false;
    for (int i = 0; first->kind == NP_REDUCE && i < nest->program.instruction_count; i++) {
        const np_instruction *instruction = &nest->program.instructions[i];
        has_time = has_time || (instruction->varies && np_is_maths_function(instruction->opcode));
    }
    for (int i = 0; has_time && i < 64 && i < nest->program.stream_count; i++) {
        const np_stream *stream = &nest->program.streams[i];
        if (nest->walks[i].buffer == first->operands->buffer && stream->role == NP_STREAM_READ &&
            stream->column_stride == 1 && iterations == np_access_count(first->operands)) {
            hints.prefetched |= UINT64_C(1) << i;
        }
    }
    return hints;
}

static void compile_map_member(compiler *c, np_row_member *m, const np_loop_nest *nest)
{
    m->map = np_map_create(c->sink, nest, prefetch_hints(c, nest), &c->step);
    m->per_row = m->map->iterations / c->state->rows;
    m->scratch = reserve(c, (int64_t)m->map->code->scratch_bytes);
    m->sources = NP_NEW(c->sink->keep, np_row_source, nest->program.stream_count);
    for (int i = 0; i < nest->program.stream_count; i++) {
        np_buffer *buffer = nest->walks[i].buffer;
        const ring *inner = ring_of(c, buffer);
        m->sources[i] = inner ? inner->source : (np_row_source){.mask = -1};
        if (buffer && !inner) {
            np_sink_use(c->sink, buffer, nest->program.streams[i].role == NP_STREAM_WRITE, 0);
        }
    }
}

/* Returns the scratch that it needs during a call. */
static size_t compile_window_member(compiler *c, np_row_member *m, const np_stage *stage)
{
    m->sources = NP_NEW(c->sink->keep, np_row_source, 3);
    m->sources[0] = source_of(c, &stage->operands[0], false);
    m->sources[1] = source_of(c, &stage->result, true);
    m->sources[2] = source_of(c, &stage->operands[stage->operand_count - 1], false);
    if (stage->kind == NP_REDUCE) {
        np_reduce_code code = np_reduce_compile(c->sink, stage);
        m->state = code.state;
        m->per_row = stage->result.shape[0] / c->state->rows;
        c->step.cycles += code.cycles_per_slab * (double)stage->result.shape[0];
        return code.scratch_bytes;
    }
    np_stencil_code code = np_stencil_compile(c->sink, stage);
    m->state = code.state;
    c->step.cycles += code.cycles_per_row * (double)c->state->rows;
    if (stage->result.type == NEAP_F64) {
        c->step.generic = "f64 stencils have no SIMD kernel";
    }
    return code.scratch_bytes;
}

static void compile_members(compiler *c)
{
    size_t shared_bytes = 0;
    for (int i = 0; i < c->group->stage_count; i++) {
        const np_stage *stage = c->group->stages[i];
        np_row_member *m = &c->state->members[i];
        m->kind = stage->kind;
        if (stage->kind == NP_MAP) {
            compile_map_member(c, m, stage->nest);
        } else {
            size_t bytes = compile_window_member(c, m, stage);
            shared_bytes = bytes > shared_bytes ? bytes : shared_bytes;
        }
    }
    size_t shared = reserve(c, (int64_t)shared_bytes);
    for (int i = 0; i < c->group->stage_count; i++) {
        np_row_member *m = &c->state->members[i];
        m->scratch = m->kind == NP_MAP ? m->scratch : shared;
    }
}

/* As many rows as keep one operand's chunk in the first cache beside the others. */
static int64_t chunk_of_rows(const np_group *group)
{
    int64_t widest = 1;
    for (int i = 0; i < group->stage_count; i++) {
        const np_access *operand = group->stages[i]->operands;
        if (operand) {
            widest = np_most(widest, np_access_bytes(operand) / group->rows);
        } else {
            widest = np_most(widest, np_nest_iterations(group->stages[i]->nest) / group->rows);
        }
    }
    int64_t chunk = 1;
    while (chunk < MOST_CHUNK_ROWS && 2 * chunk * widest <= CHUNK_BYTES) {
        chunk *= 2;
    }
    return chunk;
}

void np_compile_rows(np_sink *sink, const np_group *group)
{
    const np_group joined = np_join_softmaxes(sink->work, group);
    group = &joined;
    bool is_band = group->kind == NP_GROUP_BAND;
    np_rows_step *state = NP_NEW(sink->keep, np_rows_step, 1);
    *state = (np_rows_step){NP_NEW(sink->keep, np_row_member, group->stage_count),
                            group->stage_count, group->rows,
                            is_band ? NP_STENCIL_ROWS : chunk_of_rows(group), .padded = is_band};
    compiler c = {sink, group, state,
                  (np_step){.run = np_rows_run, .state = state, .kernel = is_band ? "band" : "row"},
                  NP_NEW(sink->work, ring, group->inner_count)};
    find_leads(&c);
    lay_out_rings(&c);
    compile_members(&c);
    state->position = reserve(&c, sizeof(np_rows_position));
    state->rows_per_task =
        np_round_up(np_items_per_task(c.step.cycles / (double)state->rows), state->chunk);
    if (group->stage_count == 1 && np_is_softmax(group->stages[0])) {
        state->chunk = state->rows_per_task; /* nothing waits for its rows */
    }
    c.step.task_count = np_ceil_div(state->rows, state->rows_per_task);
    np_sink_add(sink, &c.step);
}
