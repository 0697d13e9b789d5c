/* Resizing, as one pass down the columns and one along the rows. A thread computes one element. */
#include "ir/resample.h"
#include "backends/gpu/gpu.h"

_Static_assert(sizeof(nk_window) == 3 * sizeof(int64_t), "the kernel reads three i64");

static np_access table_of(np_sink *sink, neap_type type, const void *data, int64_t count)
{
    return (np_access){np_sink_table(sink, data, (size_t)count * neap_type_size(type)), type};
}

/* As on the CPU, f64 takes no FMA. */
static void write_sum(np_kernel *k, neap_type type)
{
    np_kernel_line(k,
                   "if (ITEM >= items) return;\n"
                   "const index line = ITEM / inner, at = line %% new_size * 3;\n"
                   "const index count = (index)windows[at + 1], own = (index)windows[at + 2];\n"
                   "const index first = (line / new_size * size + (index)windows[at]) * inner + "
                   "ITEM %% inner;\n"
                   "%s sum = weights[own] * x[first];\n"
                   "for (index t = 1; t < count; t++) sum = %s;",
                   np_kernel_type(type),
                   type == NEAP_F64 ? "sum + weights[own + t] * x[first + t * inner]"
                                    : "fma(weights[own + t], (f32)x[first + t * inner], sum)");
}

static void add_pass(np_sink *sink, const np_access *x, const np_access *y, int axis,
                     const np_resample_axis *how)
{
    const neap_type type = x->type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
    const int64_t size = x->shape[axis], new_size = y->shape[axis], items = np_access_count(y);
    const nk_taps taps = np_resample_taps(sink->keep, how, size, new_size, type);
    const nk_window *last = &taps.windows[new_size - 1];
    const np_access windows = table_of(sink, NEAP_I64, taps.windows, 3 * new_size);
    const np_access weights = table_of(sink, type, taps.weights, last->weights + last->count);

    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "x", x);
    np_kernel_read(&k, "windows", &windows);
    np_kernel_read(&k, "weights", &weights);
    np_kernel_write(&k, "y", y);
    NP_KERNEL_NUMBERS(&k, "items size new_size inner", items, size, new_size,
                      np_product(y->shape + axis + 1, y->rank - axis - 1));
    write_sum(&k, type);
    np_kernel_line(&k, "y[ITEM] = %s;",
                   y->type == NEAP_U8 ? "(u8)(sum > 0 ? rint(LEAST(sum, 255.0f)) : 0)" : "sum");
    np_kernel_finish(&k, "resample", np_ceil_div(items, k.threads));
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_resample_details *details = stage->details;
    const np_access *y = &stage->result;
    np_access x = stage->operands[0];
    if (details->columns.filter == NP_RESAMPLE_KEEP) {
        add_pass(sink, &x, y, 1, &details->rows);
        return;
    }
    if (details->rows.filter != NP_RESAMPLE_KEEP) {
        np_access between = {
            NULL, NEAP_F32, 4, {y->shape[0], y->shape[1], x.shape[2], y->shape[3]}};
        between.buffer =
            np_sink_temporary(sink, np_access_count(&between) * (int64_t)sizeof(float));
        add_pass(sink, &x, &between, 1, &details->rows);
        x = between;
    }
    add_pass(sink, &x, y, 2, &details->columns);
}

const np_gpu_primitive np_gpu_resample = {compile};
