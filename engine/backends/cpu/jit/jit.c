/* Which programs get generated code, and the executable memory that holds it. */
#include "backends/cpu/jit/jit.h"

#include "backends/cpu/jit/function.h"
#include "base/checked.h"
#include "base/platform.h"
#include "kernels/elementwise.h"
#include <string.h>

/* Past this, the code would outgrow the caches, and the interpreter does as well. */
#define MOST_INSTRUCTIONS 4096

/* So that every offset within an unrolled loop fits in 32 bits. */
#define MOST_STRIDE (INT32_MAX / (4 * NP_JIT_MOST_LANES * NP_JIT_MOST_COPIES))

/* The interpreter joins short rows into whole vectors, which beats a masked tail for each. */
#define SHORT_ROW 4
#define MANY_ROWS 32

#define FUNCTION_ALIGNMENT 64
#define TRAP_INSTRUCTION 0xCC

static bool supports_stream(const np_stream *stream)
{
    if (stream->role == NP_STREAM_TABLE) {
        return stream->table_count >=
               4 / nk_storage_size(stream->storage); /* it is read in words */
    }
    return stream->column_stride <= MOST_STRIDE &&
           stream->column_stride >= (stream->role == NP_STREAM_WRITE ? 1 : -MOST_STRIDE);
}

bool np_jit_supports(const neap_context *context, const np_program *program)
{
    bool supported = (context->isa == NK_ISA_AVX2 || context->isa == NK_ISA_AVX512) &&
                     program->instruction_count <= MOST_INSTRUCTIONS;
    for (int i = 0; i < program->instruction_count && supported; i++) {
        const np_instruction *instruction = &program->instructions[i];
        supported = nk_lane_size(instruction->lane) == 4 &&
                    (instruction->opcode != NK_CHECK_INDEX || instruction->immediate <= INT32_MAX);
    }
    for (int i = 0; i < program->stream_count && supported; i++) {
        supported = supports_stream(&program->streams[i]);
    }
    return supported;
}

static const np_origin *last_origin(const np_sink *sink, const np_program *program)
{
    for (int i = program->instruction_count - 1; i >= 0; i--) {
        if (program->instructions[i].origin) {
            return program->instructions[i].origin;
        }
    }
    return sink->origin;
}

void np_jit_add_lanes(np_sink *sink, const np_program *program, np_map_hints hints, int lanes,
                      np_map_code *code)
{
    np_jit_graph graph = {.sink = sink, .program = program, .lanes = lanes};
    np_jit_lower(&graph, hints);
    np_jit_function f = {.graph = &graph};
    const void *pool = np_jit_generate(&f, hints);
    if ((size_t)f.scratch_bytes > code->scratch_bytes) {
        code->scratch_bytes = (size_t)f.scratch_bytes;
    }
    if (!sink->backend_state) {
        sink->backend_state = NP_NEW(sink->work, np_jit_batch, 1);
    }
    np_jit_batch *batch = sink->backend_state;
    NP_PUSH(sink->work, batch,
            (np_jit_pending){code, pool, f.code.bytes, f.code.count, f.entry,
                             last_origin(sink, program)});
}

/* Rows that fit half a vector run quicker on that half. */
static int lanes_of(const neap_context *context, np_map_hints hints)
{
#ifdef NEAP_EMULATE_AVX512
    (void)context, (void)hints;
    return 8;
#else
    return context->isa == NK_ISA_AVX512 && hints.columns > 8 ? 16 : 8;
#endif
}

bool np_jit_helps(np_map_hints hints)
{
    bool mostly_tails = hints.columns > 0 && hints.columns < SHORT_ROW;
    return !mostly_tails || hints.elements < MANY_ROWS * hints.columns;
}

void np_jit_add(np_sink *sink, const np_program *program, np_map_hints hints, np_map_code *code)
{
    np_jit_add_lanes(sink, program, hints, lanes_of(sink->context, hints), code);
}

typedef struct mapping {
    char *pages;
    size_t size;
} mapping;

static void unmap(void *object)
{
    mapping *m = object;
    if (m->pages) {
        np_code_unmap(m->pages, m->size);
        m->pages = NULL;
    }
}

static size_t room_for(const np_jit_pending *function)
{
    return (size_t)np_round_up((int64_t)function->size, FUNCTION_ALIGNMENT);
}

/* The pages are writable first and executable afterwards, never both. */
static bool map_code(mapping *m, const np_jit_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        m->size += room_for(&batch->items[i]);
    }
    char *pages = np_code_map(m->size);
    if (!pages) {
        return false;
    }
    m->pages = memset(pages, TRAP_INSTRUCTION, m->size);
    for (size_t i = 0; i < batch->count; i++) {
        memcpy(pages, batch->items[i].bytes, batch->items[i].size);
        pages += room_for(&batch->items[i]);
    }
    if (!np_code_seal(m->pages, m->size)) {
        unmap(m);
    }
    return m->pages != NULL;
}

bool np_jit_finish(np_sink *sink)
{
    const np_jit_batch *batch = sink->backend_state;
    sink->backend_state = NULL;
    if (!batch) {
        return true;
    }
    mapping *m = NP_NEW(sink->keep, mapping, 1);
    np_region_defer(sink->keep, unmap, m);
    if (!map_code(m, batch)) {
        return false;
    }
    const char *address = m->pages;
    for (size_t i = 0; i < batch->count; i++) {
        const np_jit_pending *function = &batch->items[i];
        const char *entry = address + function->entry;
        memcpy(&function->code->run, &entry, sizeof entry);
        function->code->state = function->state;
        if (sink->context->jit_dump_folder) {
            np_jit_dump(sink->work, sink->context->jit_dump_folder, function, address);
        }
        address += room_for(function);
    }
    return true;
}
