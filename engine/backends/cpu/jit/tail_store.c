#include "backends/cpu/jit/tail_store.h"

#include "base/checked.h"

static void store_first_bytes(np_jit_function *f, np_rm to, int64_t bytes, int value, int spare)
{
    np_x86_code *a = &f->code;
    if (bytes >= f->vector_bytes) {
        NP_EMIT(a, NP_X86_STORE, f->vector_bytes, value, .rm = to);
        return;
    }
    for (int half = f->vector_bytes / 2; half >= 16; half /= 2) {
        if (bytes & half) {
            NP_EMIT(a, NP_X86_STORE, half, value, .rm = to);
            to.offset += half;
        }
        if (bytes & half && bytes % half) {
            NP_EMIT(a, half == 32 ? NP_X86_EXTRACT_256 : NP_X86_EXTRACT_128, 2 * half, value,
                    .rm = np_register(spare), .immediate = 1);
            value = spare;
        }
    }
    if (bytes & 8) {
        NP_EMIT(a, NP_X86_STORE_64, 16, value, .rm = to);
        to.offset += 8;
    }
    if (bytes & 4) {
        NP_EMIT(a, NP_X86_EXTRACT_32, 16, value, .rm = to, .immediate = bytes & 8 ? 2 : 0);
    }
}

void np_jit_store_tail(np_jit_function *f, const np_jit_node *store, int value, int spare)
{
    np_x86_code *a = &f->code;
    int64_t expected = f->hints.columns % f->graph->lanes;
    size_t done = 0;
    if (expected != 0) {
        int64_t bytes = expected * np_column_bytes(&f->graph->program->streams[store->stream]);
        np_emit_immediate(a, NP_COMPARE, np_register(NP_COLUMNS), expected);
        size_t other = np_emit_jump(a, NP_IF_NOT_ZERO, 0);
        store_first_bytes(f, np_jit_address(f, store, 0, true), np_most(bytes - store->offset, 0),
                          value, spare);
        done = np_emit_jump(a, NP_ALWAYS, 0);
        np_land_jump(a, other);
    }
    np_jit_move_masked(f, store, value, spare);
    if (expected != 0) {
        np_land_jump(a, done);
    }
}
