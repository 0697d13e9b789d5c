/* Pooling. A thread computes one element, and its neighbours the next channels. */
#include "ir/pool.h"
#include "backends/gpu/window.h"

#include <math.h>

static void write_average(np_kernel *k, const np_stage *stage, const char *loops)
{
    const np_pool_details *details = stage->details;
    const neap_type type = stage->result.type;
    np_kernel_line(k,
                   "term kept = 0;\n"
                   "index count = 0;\n"
                   "%s{\nkept += x[AT];\ncount++;\n}\n"
                   "term divisor = (term)count;",
                   loops);
    if (details->pooling == NP_POOL_PADDED_AVERAGE) {
        int64_t ends[NP_MAX_WINDOW_RANK];
        for (int i = 0; i < details->window.rank; i++) {
            ends[i] = stage->operands[0].shape[i + 1] + details->window.axes[i].after.code;
        }
        np_gpu_write_array(k, "ends", ends, (int)details->window.rank);
        np_kernel_line(k,
                       "divisor = 1;\n"
                       "UNROLL for (int i = 0; i < RANK; i++)\n"
                       "divisor *= (term)LEAST(taps[i], (ends[i] - x_kept[2 + i] + jumps[i] - 1) "
                       "/ jumps[i]);");
    }
    np_kernel_line(
        k, "kept = %s;",
        np_kernel_operation(k, NK_DIV, nk_storage_lane((nk_storage)type), "kept", "divisor", NULL));
}

static void write_maximum(np_kernel *k, neap_type type, const char *loops)
{
    const nk_lane lane = nk_storage_lane((nk_storage)type);
    np_kernel_line(k, "term kept = %s;\n%skept = %s;",
                   np_kernel_constant(k, lane, type == NEAP_I64 ? -0x1p63 : -INFINITY), loops,
                   np_kernel_operation(k, NK_MAX, lane, "kept", "x[AT]", NULL));
}

/* NaN is above everything, and +0 above -0. */
static void write_position(np_kernel *k, neap_type type, const char *loops)
{
    np_kernel_line(k,
                   "i64 kept = -1;\n"
                   "term best = 0;\n"
                   "%s{\nconst term v = x[AT];\n"
                   "if (kept < 0 || v > best%s) {\nbest = v;\nkept = AT;\n}\n}",
                   loops,
                   type == NEAP_I64 ? ""
                                    : " || (v != v && best == best) ||"
                                      " (v == best && signbit(best) && !signbit(v))");
}

static void compile(np_sink *sink, const np_stage *stage)
{
    static const char *const names[] = {"average_pool", "average_pool", "max_pool",
                                        "max_pool_indices"};
    const np_pool_details *details = stage->details;
    const np_access *x = &stage->operands[0];
    const int64_t items = np_access_count(&stage->result);
    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "x", x);
    np_kernel_result(&k, stage);
    const np_gpu_window window = np_gpu_write_window(&k, stage, &details->window);
    NP_KERNEL_NUMBERS(&k, "items channels", items, x->shape[x->rank - 1]);
    np_kernel_line(&k,
                   "if (ITEM >= items) return;\n"
                   "typedef %s term;\n"
                   "const index x_start = ITEM %% channels * channel_stride;\n"
                   "index line = ITEM / channels, x_kept[%d];\n%s\n"
                   "#define AT (x_kept[0] + %s)",
                   np_kernel_type(x->type), NP_GPU_KEPT, window.of_line, window.offset);
    if (details->pooling == NP_POOL_MAX) {
        write_maximum(&k, x->type, window.loops);
    } else if (details->pooling == NP_POOL_ARGMAX) {
        write_position(&k, x->type, window.loops);
    } else {
        write_average(&k, stage, window.loops);
    }
    np_kernel_line(&k, "PUT(ITEM, kept);");
    np_kernel_finish(&k, names[details->pooling], np_ceil_div(items, k.threads));
}

/* Positions are offsets, so those need a row-major operand. */
static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)operand;
    (void)access;
    return ((const np_pool_details *)primitive->details)->pooling != NP_POOL_ARGMAX;
}

const np_gpu_primitive np_gpu_pool = {compile, NULL, takes_strides, np_gpu_always};
