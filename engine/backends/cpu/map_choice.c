/* What a nest's program costs, and which code runs it. */
#include "backends/cpu/map.h"

#include "kernels/elementwise.h"

/* Rough cycles per element. */
static double instruction_cost(const np_program *program, const np_instruction *instruction)
{
    nk_opcode opcode = instruction->opcode;
    bool wide = nk_lane_size(instruction->lane) == 8;
    if (np_is_maths_function(opcode)) {
        return wide ? 40 : 1.5;
    }
    if (opcode == NK_DIV || opcode == NK_REM || opcode == NK_SQRT || opcode == NK_GATHER) {
        return instruction->lane == NK_LANE_F32 && opcode != NK_REM ? 0.6 : 4;
    }
    if (opcode == NK_LOAD || opcode == NK_STORE) {
        const np_stream *stream = &program->streams[instruction->stream];
        return stream->column_stride == stream->channels ? 0.05 * nk_storage_size(stream->storage)
                                                         : 1.5;
    }
    return wide ? 0.4 : 0.06;
}

typedef struct program_notes {
    double per_column, in_maths; /* cycles */
    bool has_wide_maths, can_be_generated;
    const np_map_code *codes[2]; /* without and with generated code, once they are made */
} program_notes;

static program_notes study(const np_sink *sink, const np_program *program)
{
    program_notes notes = {.can_be_generated = np_jit_supports(sink->context, program)};
    for (int i = 0; i < program->instruction_count; i++) {
        const np_instruction *instruction = &program->instructions[i];
        if (instruction->varies) {
            double cost = instruction_cost(program, instruction);
            notes.per_column += cost;
            notes.in_maths += np_is_maths_function(instruction->opcode) ? cost : 0;
            notes.has_wide_maths |=
                instruction->lane == NK_LANE_F64 && np_is_maths_function(instruction->opcode);
        }
    }
    return notes;
}

/* A range keeps its notes, so that a new size need not read the program. */
static program_notes *lasting_notes(np_sink *sink, const np_loop_nest *nest)
{
    np_nest_range *range = nest->range;
    if (!range || range->program.instructions != nest->program.instructions ||
        range->program.streams != nest->program.streams) {
        return NULL;
    }
    if (!range->notes && !sink->is_resizing) {
        program_notes notes = study(sink, &nest->program);
        range->notes = np_region_copy(sink->lasting, &notes, sizeof notes);
    }
    return range->notes;
}

static void set_words(int64_t *words, int64_t first, int64_t second, int64_t third)
{
    words[0] = first;
    words[1] = second;
    words[2] = third;
}

/* A network repeats its layers, and a long script its lines, so equal programs share their code. */
static const np_map_code *code_for(np_sink *sink, const np_loop_nest *nest, np_map_hints hints,
                                   bool *generates)
{
    enum { WORDS_EACH = 3 };
    const np_program *program = &nest->program;
    int count = 2 + program->stream_count + program->instruction_count;
    int64_t(*key)[WORDS_EACH] = np_region_allocate(sink->work, (size_t)count, sizeof *key);
    int64_t(*next)[WORDS_EACH] = key;
    if (nest->range) {
        /* The code for the first size of a range serves them all. */
        hints.elements = nest->range->most_iterations;
        set_words(*next++, 0, 0, *generates);
        set_words(*next++, 0, hints.elements, program->stream_count);
    } else {
        set_words(*next++, (int64_t)hints.prefetched, hints.lookahead, 0);
        set_words(*next++, hints.columns, hints.elements, program->stream_count);
    }
    for (const np_stream *s = program->streams; s < program->streams + program->stream_count; s++) {
        int kind = (int)(s->role | s->storage << 8) | s->channels << 16;
        set_words(*next++, kind, s->column_stride, s->table_count);
    }
    for (const np_instruction *at = program->instructions; next < key + count; at++) {
        int64_t what = (int64_t)(at->opcode | at->lane << 8) | (int64_t)at->stream << 16 |
                       (int64_t)at->operands[0] << 32;
        /* A check reports its own node. */
        int64_t more = at->opcode == NK_CHECK_INDEX
                           ? (int64_t)(intptr_t)at->origin
                           : at->operands[1] | (int64_t)at->operands[2] << 32;
        set_words(*next++, what, more, at->immediate);
    }
    size_t key_bytes = (size_t)count * sizeof *key;
    np_map_code *code = np_table_get(&sink->compiled, key, key_bytes);
    if (code) {
        return code;
    }
    code = NP_NEW(sink->keep, np_map_code, 1);
    np_interpret(sink, program, hints, code);
    if (sink->is_resizing) {
        *generates = false;
        return code;
    }
    *np_table_place(&sink->compiled, sink->work, key, key_bytes) = code;
    if (*generates) {
        np_jit_add(sink, program, hints, code);
    }
    return code;
}

const np_map_code *np_map_choose_code(np_sink *sink, const np_loop_nest *nest, np_map_hints hints,
                                      np_step *step)
{
    program_notes *lasting = lasting_notes(sink, nest);
    program_notes notes = lasting ? *lasting : study(sink, &nest->program);
    hints.columns = nest->extents[nest->depth - 1];
    hints.elements = np_nest_iterations(nest);
    double per_row = 4.0 + nest->program.stream_count;
    step->cycles += (double)hints.elements * (notes.per_column + per_row / (double)hints.columns);
    step->maths_cycles += (double)hints.elements * notes.in_maths;
    if (notes.has_wide_maths) {
        step->generic = "f64 maths functions have no SIMD kernel";
    }
    bool generates = notes.can_be_generated && np_jit_helps(hints);
    step->could_use_jit = step->could_use_jit || generates;
    generates = generates && sink->jit;
    const np_map_code *code = notes.codes[generates];
    code = code ? code : code_for(sink, nest, hints, &generates);
    if (lasting && !sink->is_resizing) {
        lasting->codes[generates] = code;
    }
    step->uses_jit = step->uses_jit || generates;
    return code;
}
