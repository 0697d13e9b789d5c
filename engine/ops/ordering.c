#include "ir/around_axis.h"
#include "ir/reduce.h"
#include "ir/scan.h"
#include "ir/scatter.h"
#include "ir/top_k.h"
#include "ops/indexing.h"

#include <math.h>

#define MOST_HISTOGRAM_GROUPS 16

enum { SMALLEST, LARGEST };

static void lower_arg_extreme(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int axis = np_axis(call, "axis", x->shape.rank);
    if (np_dim_is(x->shape.dims[axis], 0)) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s is empty", axis, np_value_text(b, x));
    }
    np_value *indices = np_arg_extreme(b, x, axis, call->op->variant == LARGEST,
                                       np_bool(call, "select_last_index"));
    np_yield(call, np_bool(call, "keepdims") ? indices : np_pick(b, indices, axis, np_dim_of(0)));
}

static void lower_cum_sum(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_scan_details details = {np_bool(call, "exclusive"), np_bool(call, "reverse")};
    np_yield(call, np_scan(b, x, np_axis(call, "axis", x->shape.rank), details));
}

/* The indices are in range, and have x's shape but for `axis`. */
static np_value *take_along(np_builder *b, np_value *x, np_value *indices, int axis)
{
    neap_type type = np_index_type(b, np_shape_count(b, &x->shape));
    np_value *lines = np_cast(b, np_around_axis(b, indices, axis), type);
    np_value *line_start = np_mul(b, np_coordinate(b, type, &lines->shape, 0),
                                  np_size_as(b, x->shape.dims[axis], type));
    np_value *rows =
        np_mul(b, np_add(b, line_start, lines), np_size_as(b, lines->shape.dims[2], type));
    np_value *positions = np_add(b, rows, np_coordinate(b, type, &lines->shape, 2));
    return np_reshape(b, np_gather(b, x, positions), &indices->shape);
}

static void lower_top_k(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int axis = np_axis(call, "axis", x->shape.rank);
    np_dim k = np_size_of(call, "k");
    if (np_dim_surely_less(b, k, np_dim_of(0)) || np_dim_surely_less(b, x->shape.dims[axis], k)) {
        np_fail(b, NEAP_ERROR_RANGE, "k is %s, but must be from 0 to the size of axis %d of %s",
                np_dim_text(b, k), axis, np_value_text(b, x));
    }
    np_value *indices = np_top_k(b, x, axis, k, np_bool(call, "largest"));
    np_yield(call, take_along(b, x, indices, axis));
    np_yield(call, indices);
}

static void lower_compact(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *mask = np_operand(call, "mask");
    np_expect_rank(b, x, "x", 1, NEAP_MAX_RANK);
    const np_dim rows = x->shape.dims[0];
    if (mask->shape.rank == 0 || np_dim_surely_differ(b, mask->shape.dims[0], rows) ||
        np_dim_surely_differ(b, np_shape_count(b, &mask->shape), rows)) {
        np_fail(b, NEAP_ERROR_SHAPE, "the mask must have one element for each row of %s, but is %s",
                np_value_text(b, x), np_value_text(b, mask));
    }
    neap_type type = np_index_type(b, rows);
    np_value *chosen = np_cast(b, np_reshape(b, mask, &(np_shape){1, {rows}}), NEAP_BOOL);
    np_value *ones = np_cast(b, chosen, type);
    np_value *before = np_scan(b, ones, 0, (np_scan_details){.exclusive = true});
    np_value *count = np_reduce(b, NP_REDUCE_SUM, ones, 1, false);
    np_value *others_before = np_sub(b, np_count_up(b, type, rows), before);
    np_value *positions =
        np_where(b, chosen, before, np_add(b, np_cast(b, count, type), others_before));
    np_value *moved = np_permute_rows(b, np_around_axis(b, x, 0), np_unsqueeze(b, positions, 0));
    np_yield(call, np_reshape(b, moved, &x->shape));
    np_yield(call, count);
}

typedef struct interval {
    double low, high;
} interval;

static interval histogram_range(np_builder *b, np_call *call, neap_type type)
{
    if (!np_given(call, "range")) {
        if (!np_type_is_integer(type)) {
            return (interval){0, 1};
        }
        if (neap_type_size(type) > 2) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "give a range for values of %s", neap_type_name(type));
        }
        return (interval){(double)np_type_lowest(type), (double)np_type_highest(type) + 1};
    }
    np_float_list ends = np_floats(call, "range");
    if (ends.count != 2) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "range must be [low, high], but has %d numbers",
                ends.count);
    }
    interval range = {ends.items[0], ends.items[1]};
    if (!(range.low < range.high) || !isfinite(range.high - range.low)) {
        char text[2][NP_NUMBER_TEXT];
        np_fail(b, NEAP_ERROR_ARGUMENT, "range is [%s, %s], but must be finite and rise",
                np_format_float(range.low, NEAP_F64, text[0]),
                np_format_float(range.high, NEAP_F64, text[1]));
    }
    return range;
}

/* Each value's bin, or -1. */
static np_value *bins_of(np_builder *b, np_value *x, interval range, int64_t bins)
{
    neap_type index_type = np_index_type(b, np_dim_of(bins));
    if (np_type_is_integer(x->type) && neap_type_size(x->type) <= 2 && range.low == 0 &&
        range.high == (double)bins && bins > np_type_highest(x->type)) {
        return np_cast(b, x, index_type);
    }
    bool narrow = x->type == NEAP_F32 || x->type == NEAP_F16 || neap_type_size(x->type) == 1;
    x = np_cast(b, x, narrow && bins <= 65536 ? NEAP_F32 : NEAP_F64);
    np_value *low = np_number(b, range.low);
    np_value *inside = np_binary(b, NK_AND, np_binary(b, NK_LE, low, x),
                                 np_binary(b, NK_LE, x, np_number(b, range.high)));
    np_value *scaled = np_mul(b, np_sub(b, x, low), np_number(b, (double)bins));
    np_value *bin = np_cast(b, np_div(b, scaled, np_number(b, range.high - range.low)), index_type);
    return np_where(b, inside, np_binary(b, NK_MIN, bin, np_integer(b, bins - 1)),
                    np_integer(b, -1));
}

/* Separate counts, which threads can share, where adding them up costs little. */
static int64_t histogram_groups(np_dim count, int64_t bins)
{
    int64_t groups = np_dim_is_number(count) ? count.code / 64 / bins : 1;
    groups = np_least(np_most(groups, 1), MOST_HISTOGRAM_GROUPS);
    while (groups > 1 && count.code % groups != 0) {
        groups--;
    }
    return groups;
}

static void lower_histogram(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int64_t bins = np_at_least(b, "bins", np_int(call, "bins"), 1);
    np_dim count = np_shape_count(b, &x->shape);
    np_dim groups = np_dim_of(histogram_groups(count, bins));
    np_value *positions = bins_of(b, x, histogram_range(b, call, x->type), bins);
    positions = np_reshape(b, positions, &(np_shape){2, {groups, np_dim_div(b, count, groups)}});
    np_shape layout = {3, {groups, np_dim_of(bins), np_dim_of(1)}};
    np_value *zeros = np_broadcast(b, np_scalar(b, NEAP_I64, 0), &layout);
    np_value *counts = np_scatter(b, NP_SCATTER_ADD, zeros, positions, np_integer(b, 1));
    np_yield(call, np_reduce(b, NP_REDUCE_SUM, counts, 1U << 0 | 1U << 2, false));
}

#define VALUES NP_OPERAND("x", "The values.")
#define ORDERED NP_OPERAND("x", "The values. NaN counts as the largest, and -0 as below +0.")
#define ARG_PARAMETERS                                                                \
    NP_PARAMETERS(ORDERED, NP_INT("axis", "0", "The axis to search."),                \
                  NP_BOOL("keepdims", "false", "Keeps that axis, with a size of 1."), \
                  NP_BOOL("select_last_index", "false", "Gives a tie to the highest index."))

static const np_op ops[] = {
    {{"arg_max", "The i64 index of the largest value along an axis."},
     lower_arg_extreme,
     ARG_PARAMETERS,
     LARGEST},
    {{"arg_min", "The i64 index of the smallest value along an axis."},
     lower_arg_extreme,
     ARG_PARAMETERS,
     SMALLEST},
    {{"cum_sum", "The running sum along an axis, in x's type, or i64 for bool."},
     lower_cum_sum,
     NP_PARAMETERS(VALUES, NP_INT("axis", "0", "The axis to add along."),
                   NP_BOOL("exclusive", "false", "Leaves each element out of its own sum."),
                   NP_BOOL("reverse", "false", "Starts from the end."))},
    {{"top_k",
      "The k largest values along an axis, in order, and their i64 indices. Ties go to the lowest "
      "index.",
      "values|indices"},
     lower_top_k,
     NP_PARAMETERS(ORDERED, NP_INT("k", NP_REQUIRED, "How many to keep. The axis's size sorts it."),
                   NP_INT("axis", "-1", "The axis to search."),
                   NP_BOOL("largest", "true", "False takes the smallest, from the lowest up."),
                   NP_BOOL("sorted", "true", "As in ONNX. The results are sorted either way."))},
    {{"compact",
      "Moves the chosen rows before the others, each kind in its order, and counts them.",
      "values|count"},
     lower_compact,
     NP_PARAMETERS(
         NP_OPERAND("x", "The rows, along the first axis."),
         NP_OPERAND("mask", "One element for each row, which is chosen unless it is 0."))},
    {{"histogram",
      "Counts all values into equal bins, as i64. NaN and those outside are left out."},
     lower_histogram,
     NP_PARAMETERS(VALUES, NP_INT("bins", "256", "How many bins."),
                   NP_FLOATS("range", NP_OPTIONAL,
                             "[low, high], with both ends counted. By default [0, 1] for floats, "
                             "and the whole type for 8 and 16 bits, as in [0, 256]."))},
};

NP_DEFINE_OPS(ordering, ops);
