/* Running sums. A thread walks one block of a line, from the sum of the blocks before it. Those
 * sums are the same scan of the blocks' totals. */
#include "backends/gpu/primitives.h"

#include "ir/scan.h"

enum { BLOCK = 64 };

/* Without `starts` every block begins at 0. Without `each` it writes only the blocks' totals. */
static void walk_blocks(np_sink *sink, const np_access *x, const np_access *starts,
                        const np_access *result, np_scan_details how, bool each)
{
    np_kernel k = np_kernel_begin(sink);
    const int64_t blocks = np_ceil_div(x->shape[1], BLOCK);
    const int64_t count = x->shape[0] * blocks * x->shape[2];
    const neap_type sum =
        x->type == NEAP_F32 && np_gpu_has_f64(sink->target->device) ? NEAP_F64 : x->type;
    np_kernel_read(&k, "x", x);
    np_kernel_write(&k, "result", result);
    np_kernel_pointer(&k, "starts", (starts ? starts : x)->buffer, sum, 0, false, 0);
    NP_KERNEL_NUMBERS(&k, "count length inner blocks exclusive reverse has_starts each", count,
                      x->shape[1], x->shape[2], blocks, how.exclusive, how.reverse, starts != NULL,
                      each);
    np_kernel_line(
        &k,
        "if (ITEM >= count) return;\ntypedef %s T;\n"
        "const index line = ITEM / inner / blocks, first = ITEM / inner %% blocks * %d;\n"
        "T sum = has_starts ? starts[ITEM] : -(T)0;\n"
        "for (index i = first; i < LEAST(first + %d, length); i++) {\n"
        "const index at = (line * length + (reverse ? length - 1 - i : i)) * inner + ITEM %% "
        "inner;\n"
        "const T before = i ? sum : 0;\nsum = %s;\n"
        "if (each) result[at] = exclusive ? before : sum; }\n"
        "if (!each) result[ITEM] = sum;",
        np_kernel_type(sum), BLOCK, BLOCK,
        np_kernel_operation(&k, NK_ADD, nk_storage_lane((nk_storage)sum), "sum", "(T)x[at]", NULL));
    np_kernel_finish(&k, "scan", np_ceil_div(count, k.threads));
}

static np_access one_per_block(np_sink *sink, const np_access *x)
{
    const bool widens = x->type == NEAP_F32 && np_gpu_has_f64(sink->target->device);
    np_access made = {NULL,
                      widens ? NEAP_F64 : x->type,
                      3,
                      {x->shape[0], np_ceil_div(x->shape[1], BLOCK), x->shape[2]}};
    made.buffer = np_sink_temporary(sink, np_access_bytes(&made));
    return made;
}

static void scan(np_sink *sink, const np_access *x, const np_access *result, np_scan_details how)
{
    if (x->shape[1] <= BLOCK) {
        walk_blocks(sink, x, NULL, result, how, true);
        return;
    }
    const np_access totals = one_per_block(sink, x), starts = one_per_block(sink, x);
    walk_blocks(sink, x, NULL, &totals, how, false);
    scan(sink, &totals, &starts, (np_scan_details){.exclusive = true});
    walk_blocks(sink, x, &starts, result, how, true);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    scan(sink, stage->operands, &stage->result, *(const np_scan_details *)stage->details);
}

const np_gpu_primitive np_gpu_scan = {compile};
