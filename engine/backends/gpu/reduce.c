/* Reductions follow the tree in ir/reduce.h, so they give the CPU's bits however they are shared
 * out. A thread sums one part of one lane. Through local memory, the parts are joined and then the
 * lanes. What is missing counts as the identity. */
#include "backends/gpu/reduce.h"

#include "backends/gpu/primitives.h"
#include "ir/reduce.h"

#include <math.h>

enum { LANES = 16, SLOTS = 256, BLOCK = 16 * LANES, ENOUGH_COLUMNS = 4096 };

_Static_assert(NP_REDUCE_LENGTH <= 16 * BLOCK, "four levels must hold a thread's blocks");

static int64_t blocks_of(const np_stage *stage)
{
    int64_t blocks = 1;
    while (blocks * BLOCK < stage->operands->shape[1]) {
        blocks *= 2;
    }
    return blocks;
}

/* Neighbouring columns are better read by neighbouring threads, unless there are too few. */
static int64_t parts_of(const np_stage *stage)
{
    const int64_t most = stage->result.shape[2] == 1                        ? 16
                         : np_access_count(&stage->result) < ENOUGH_COLUMNS ? 2
                                                                            : 1;
    return np_least(blocks_of(stage), most);
}

int64_t np_reduce_batch(const np_stage *stage)
{
    return stage->operands->shape[1] <= LANES ? SLOTS : SLOTS / LANES / parts_of(stage);
}

int64_t np_reduce_begin(np_kernel *k)
{
    np_kernel_local(k, "slots", NEAP_I64, SLOTS);
    return SLOTS * sizeof(int64_t);
}

static void define_terms(np_kernel *k, const np_stage *stage, np_locator *locate)
{
    static const nk_opcode opcodes[] = {NK_ADD, NK_MUL, NK_MIN, NK_MAX};
    static const double identities[] = {-0.0, 1, INFINITY, -INFINITY};
    const int64_t reduction = ((const np_reduce_details *)stage->details)->reduction;
    const np_access *x = stage->operands;
    const nk_lane lane = nk_storage_lane((nk_storage)x->type);
    const char *at = x->shape[2] == 1
                         ? "start + (o) * length + (i)"
                         : "start + ((o) / inner * length + (i)) * inner + (o) % inner";
    NP_KERNEL_NUMBERS(k, "start length inner parts span", x->offset, x->shape[1], x->shape[2],
                      parts_of(stage), blocks_of(stage) / parts_of(stage));
    np_kernel_line(k,
                   "typedef %s T;\n#define JOIN(a, b) a = %s\n"
                   "#define TERM(o, i) ((i) < length ? *%s : %s)\n#define TOTAL(o) *%s",
                   np_kernel_lane(lane),
                   np_kernel_operation(k, opcodes[reduction], lane, "a", "b", NULL),
                   locate(k, x->buffer, x->type, at, false, 0),
                   np_kernel_constant(k, lane, identities[reduction]),
                   locate(k, stage->result.buffer, x->type, "(o)", true, 0));
}

/* A block is loaded with its index's bits reversed, so that it folds as the lanes do. A thread's
 * blocks make a tree as the digits of a binary counter do. Where each lane has one element at most,
 * the last part does it all. With a loop over the halvings, `x` would not stay in registers. */
static const char statements[] =
    "#define HALVE(w) UNROLL for (int j = 0; j < w; j++) JOIN(x[j], x[j + w]);\n"
    "for (int slot = THREAD; slot < (length > 16 ? 256 : 0); slot += THREADS) {\n"
    "const int row = ROW(slot), share = SHARE(slot);\n"
    "T x[16], held[4] = {0, 0, 0, 0};\n"
    "if (row >= live) continue;\n"
    "for (int block = 0; block < span; block++) {\n"
    "const int from = (share / 16 * span + block) * 256 + share % 16;\n"
    "UNROLL for (int j = 0; j < 16; j++) "
    "x[j] = TERM(first + row, from + (j % 2 * 8 + j / 2 % 2 * 4 + j / 4 % 2 * 2 + j / 8) * 16);\n"
    "HALVE(8) HALVE(4) HALVE(2) HALVE(1)\n"
    "UNROLL for (int d = 0; d < 4; d++) { const int low = block & ((2 << d) - 1);\n"
    "if (low == (2 << d) - 1) JOIN(x[0], held[d]); else if (low == (1 << d) - 1) held[d] = x[0]; "
    "} }\n"
    "sums[row * team + share] = x[0]; }\n"
    "BARRIER();\n"
    "for (int slot = THREAD; slot < (parts > 1 ? live * 16 : 0); slot += THREADS) {\n"
    "LOCAL T *lane = sums + slot / 16 * team + slot % 16;\n"
    "for (int w = 16; w < team; w *= 2) "
    "for (int j = 0; j < team; j += 2 * w) JOIN(lane[j], lane[j + w]); }\n"
    "BARRIER();\n"
    "for (int row = THREAD; row < live; row += THREADS) { T x[16];\n"
    "if (length > 16) { UNROLL for (int j = 0; j < 16; j++) x[j] = sums[row * team + j]; }\n"
    "else { UNROLL for (int j = 0; j < 16; j++) x[j] = TERM(first + row, j); }\n"
    "HALVE(8) HALVE(4) HALVE(2) HALVE(1)\n"
    "TOTAL(first + row) = x[0]; }\n"
    "#undef JOIN\n#undef TERM\n#undef TOTAL\n#undef ROW\n#undef SHARE\n#undef HALVE";

void np_reduce_text(np_kernel *k, const np_stage *stage, np_locator *locate)
{
    const bool is_along = stage->result.shape[2] == 1;
    define_terms(k, stage, locate);
    np_kernel_line(k,
                   "const int live = end - first, team = 16 * parts;\n"
                   "LOCAL T *sums = (LOCAL T *)slots;\n"
                   "#define ROW(slot) slot %s\n#define SHARE(slot) slot %s\n%s",
                   is_along ? "/ team" : "% (256 / team)", is_along ? "% team" : "/ (256 / team)",
                   statements);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    np_kernel k = np_kernel_begin(sink);
    const int64_t count = np_access_count(&stage->result), batch = np_reduce_batch(stage);
    np_reduce_begin(&k);
    NP_KERNEL_NUMBERS(&k, "count each", count, batch);
    np_kernel_line(&k, "const index first = GROUP * each, end = LEAST(first + each, count);");
    np_reduce_text(&k, stage, np_kernel_address);
    np_kernel_finish(&k, "reduce", np_ceil_div(count, batch));
}

const np_gpu_primitive np_gpu_reduce = {compile};
