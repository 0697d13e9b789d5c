/* Runs a map's code beside guard pages, and compares all of its memory with the reference's. */
#include "support/guard.h"
#include "support/map_case.h"

#include <stdlib.h>
#include <string.h>

typedef struct buffer {
    char *tested, *expected;
    int64_t count, origin; /* in elements */
} buffer;

static buffer fill_buffer(const map_case *c, int index, uint64_t *seed)
{
    const np_stream *stream = &c->streams[index];
    int64_t across = (c->columns - 1) * stream->column_stride;
    int64_t down = (c->rows - 1) * c->row_strides[index];
    buffer b = {.count = llabs(across) + llabs(down) + stream->channels,
                .origin = (across < 0 ? -across : 0) + (down < 0 ? -down : 0)};
    if (stream->role == NP_STREAM_TABLE) {
        b = (buffer){.count = stream->table_count};
    }
    size_t size = (size_t)nk_storage_size(stream->storage);
    b.tested = guarded_memory(index, (size_t)b.count * size, random_bits(seed) % 3 != 0);
    b.expected = malloc((size_t)b.count * size);
    assert_non_null(b.expected);
    for (int64_t i = 0; i < b.count; i++) {
        uint64_t bits = random_element(seed, stream->storage);
        memcpy(b.expected + (size_t)i * size, &bits, size);
    }
    memcpy(b.tested, b.expected, (size_t)b.count * size);
    return b;
}

/* Every NaN reads as the same. */
static uint64_t element_at(const char *elements, int64_t i, nk_storage storage)
{
    static const uint64_t infinities[NK_STORAGE_END] = {
        [NK_F16] = 0x7C00, [NK_F32] = 0x7F800000, [NK_F64] = 0x7FF0000000000000};
    int size = nk_storage_size(storage);
    uint64_t bits = 0;
    memcpy(&bits, elements + i * size, (size_t)size);
    uint64_t magnitude = bits & ~((uint64_t)1 << (8 * size - 1));
    return infinities[storage] && magnitude > infinities[storage] ? UINT64_MAX : bits;
}

static void print_case(const map_case *c)
{
    print_error("%lld rows of %lld\n", (long long)c->rows, (long long)c->columns);
    for (int i = 0; i < c->stream_count; i++) {
        const np_stream *s = &c->streams[i];
        print_error(
            "stream %d: role %d, storage %d, %d channels, strides %lld and %lld, overwrites %d\n",
            i, s->role, s->storage, s->channels, (long long)c->row_strides[i],
            (long long)s->column_stride, c->overwrites[i] - 1);
    }
    for (int i = 0; i < c->instruction_count; i++) {
        const np_instruction *in = &c->instructions[i];
        print_error("%d: %s, lane %d, of %d %d %d, stream %d, immediate %llx\n", i,
                    nk_opcode_name(in->opcode), in->lane, in->operands[0], in->operands[1],
                    in->operands[2], in->stream, (unsigned long long)in->immediate);
    }
}

static void compare_buffer(const map_case *c, int index, buffer b)
{
    nk_storage storage = c->streams[index].storage;
    if (memcmp(b.tested, b.expected, (size_t)(b.count * nk_storage_size(storage))) == 0) {
        return;
    }
    for (int64_t i = 0; i < b.count; i++) {
        unsigned long long got = element_at(b.tested, i, storage);
        unsigned long long expected = element_at(b.expected, i, storage);
        if (got != expected) {
            print_case(c);
            fail_msg("element %lld of stream %d is %llx, not %llx", (long long)(i - b.origin),
                     index, got, expected);
        }
    }
}

void check_case(const map_case *c, const np_map_code *code, uint64_t seed)
{
    np_fault fault = {0};
    np_map_call call = {.rows = c->rows, .columns = c->columns, .fault = &fault};
    size_t scratch_bytes = (code->scratch_bytes + NP_ALIGNMENT - 1) / NP_ALIGNMENT * NP_ALIGNMENT;
    call.scratch = memset(guarded_memory(NP_MAX_STREAMS, scratch_bytes, true), 0xA5, scratch_bytes);
    np_stream_cursor cursors[NP_MAX_STREAMS];
    buffer buffers[NP_MAX_STREAMS] = {{0}};
    for (int i = 0; i < c->stream_count; i++) {
        if (c->streams[i].role == NP_STREAM_COUNTER) {
            cursors[i] = (np_stream_cursor){.at.position = random_between(&seed, -5, 20),
                                            .row_step = c->row_strides[i]};
            call.streams[i] = cursors[i];
            continue;
        }
        buffer b = c->overwrites[i] ? buffers[c->overwrites[i] - 1]
                                    : (buffers[i] = fill_buffer(c, i, &seed));
        int64_t size = nk_storage_size(c->streams[i].storage);
        int64_t row_step = c->streams[i].role == NP_STREAM_TABLE ? 0 : c->row_strides[i] * size;
        cursors[i] =
            (np_stream_cursor){.at.address = b.expected + b.origin * size, .row_step = row_step};
        call.streams[i] =
            (np_stream_cursor){.at.address = b.tested + b.origin * size, .row_step = row_step};
    }
    bool faults = evaluate_case(c, cursors);
    code->run(code, &call);
    for (int i = 0; i < c->stream_count; i++) {
        if (buffers[i].expected) {
            compare_buffer(c, i, buffers[i]);
            free(buffers[i].expected);
        }
    }
    if (fault.raised != faults ||
        (faults && fault.index >= -fault.size && fault.index < fault.size)) {
        print_case(c);
        fail_msg("expected %s fault; the index is %lld", faults ? "a" : "no",
                 (long long)fault.index);
    }
}
