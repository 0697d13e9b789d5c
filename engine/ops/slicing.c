#include "ops/elementwise.h"
#include "ops/indexing.h"
#include "ops/padding.h"
#include "ops/slice_notation.h"

static np_dim from_start(np_builder *b, np_dim position, np_dim size)
{
    return np_dim_less(b, position, np_dim_of(0)) ? np_dim_add(b, position, size) : position;
}

static np_dim clamped(np_builder *b, np_dim position, np_dim size, int64_t low, np_dim high)
{
    if (np_dim_is(position, NP_DIM_LIMIT)) {
        return high;
    }
    np_dim raised = np_dim_is(position, -NP_DIM_LIMIT)
                        ? np_dim_of(low)
                        : np_dim_max(b, from_start(b, position, size), np_dim_of(low));
    return np_dim_min(b, raised, high);
}

/* Going backwards from before the first element, ONNX starts at 0 and NumPy gives nothing: that is
 * `lowest_backward_start`. */
static np_value *slice_axis(np_builder *b, np_value *x, int axis, const np_subscript *range,
                            int64_t lowest_backward_start)
{
    if (range->step == 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "a step must not be 0");
    }
    bool forward = range->step > 0;
    np_dim size = x->shape.dims[axis];
    np_dim high = forward ? size : np_dim_sub(b, size, np_dim_of(1));
    np_dim start = forward ? np_dim_of(0) : high;
    np_dim stop = forward ? size : np_dim_of(-1);
    if (range->has_start) {
        start = clamped(b, range->start, size, forward ? 0 : lowest_backward_start, high);
    }
    if (range->has_stop) {
        stop = clamped(b, range->stop, size, forward ? 0 : -1, high);
    }
    np_dim count = np_steps_between(b, start, stop, range->step);
    if (np_dim_is(count, 0)) {
        start = np_dim_of(0);
    }
    /* A step that is never taken could still overflow the stride. */
    bool steps = np_dim_range(b, count).high > 1;
    return np_slice(b, x, axis, start, count, steps ? range->step : 1);
}

static np_value *pick_axis(np_builder *b, np_value *x, int axis, np_dim index)
{
    np_dim size = x->shape.dims[axis];
    np_dim position = from_start(b, index, size);
    if (np_dim_surely_less(b, position, np_dim_of(0)) ||
        np_dim_surely_less(b, np_dim_sub(b, size, np_dim_of(1)), position)) {
        np_fail(b, NEAP_ERROR_RANGE, "index %s is out of range for an axis of size %s",
                np_dim_text(b, index), np_dim_text(b, size));
    }
    return np_pick(b, x, axis, position);
}

static np_value *slice_by_notation(np_builder *b, np_call *call, np_value *x, const char *text)
{
    if (np_given(call, "ends") || np_given(call, "axes") || np_given(call, "steps")) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "ends, axes and steps do not go with a slice as text");
    }
    np_subscripts subscripts = np_parse_subscripts(b, text, np_sizes_of(call, "bounds"));
    int unnamed = x->shape.rank;
    for (size_t i = 0; i < subscripts.count; i++) {
        np_subscript_kind kind = subscripts.items[i].kind;
        if ((kind == NP_SUBSCRIPT_RANGE || kind == NP_SUBSCRIPT_INDEX) && --unnamed < 0) {
            np_fail(b, NEAP_ERROR_SHAPE, "\"%.200s\" has more axes than %s", text,
                    np_value_text(b, x));
        }
    }
    int axis = 0;
    for (size_t i = 0; i < subscripts.count; i++) {
        const np_subscript *subscript = &subscripts.items[i];
        switch (subscript->kind) {
        case NP_SUBSCRIPT_RANGE:
            x = slice_axis(b, x, axis++, subscript, -1);
            break;
        case NP_SUBSCRIPT_INDEX:
            x = pick_axis(b, x, axis, subscript->start);
            break;
        case NP_SUBSCRIPT_NEW_AXIS:
            x = np_unsqueeze(b, x, axis++);
            break;
        case NP_SUBSCRIPT_ELLIPSIS:
            axis += unnamed;
            break;
        }
    }
    return x;
}

static void expect_count(np_builder *b, np_call *call, const char *name, int count, int starts)
{
    if (np_given(call, name) && count != starts) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s has %d items, but starts has %d", name, count, starts);
    }
}

static np_value *slice_by_integers(np_builder *b, np_call *call, np_value *x)
{
    if (np_given(call, "bounds")) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "bounds go only with a slice as text");
    }
    np_dim_list starts = np_sizes_of(call, "starts");
    np_dim_list ends = np_sizes_of(call, "ends");
    np_int_list axes = np_ints(call, "axes");
    np_int_list steps = np_ints(call, "steps");
    expect_count(b, call, "ends", ends.count, starts.count);
    expect_count(b, call, "axes", axes.count, starts.count);
    expect_count(b, call, "steps", steps.count, starts.count);
    np_axes(call, "axes", x->shape.rank);
    for (int i = 0; i < starts.count; i++) {
        np_subscript range = {NP_SUBSCRIPT_RANGE, .has_start = true, .has_stop = ends.count > 0,
                              .start = starts.items[i], .step = steps.count ? steps.items[i] : 1};
        range.stop = range.has_stop ? ends.items[i] : np_dim_of(0);
        x = slice_axis(b, x, np_axis_of(b, axes.count ? axes.items[i] : i, x->shape.rank), &range,
                       0);
    }
    return x;
}

static void lower_slice(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    const char *text = np_text_of(call, "starts");
    np_yield(call, text ? slice_by_notation(b, call, x, text) : slice_by_integers(b, call, x));
}

enum { MOST_PARTS = 1 << 16 };

static int count_parts(np_builder *b, np_call *call)
{
    if (!np_given(call, "num_outputs") && !np_given(call, "split")) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "either split or num_outputs is needed");
    }
    int64_t count = np_given(call, "num_outputs") ? np_int(call, "num_outputs")
                                                  : np_sizes_of(call, "split").count;
    if (count < 1 || count > MOST_PARTS) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "there must be 1 to %d parts, not %lld", MOST_PARTS,
                (long long)count);
    }
    return (int)count;
}

static const np_dim *equal_parts(np_builder *b, np_dim size, int count)
{
    np_dim *sizes = NP_NEW(b->region, np_dim, count);
    np_dim full = np_steps_between(b, np_dim_of(0), size, count);
    for (int i = 0; i < count; i++) {
        np_dim left = np_dim_sub(b, size, np_dim_mul(b, full, np_dim_of(i)));
        sizes[i] = np_dim_max(b, np_dim_min(b, full, left), np_dim_of(0));
    }
    return sizes;
}

static const np_dim *given_parts(np_builder *b, np_dim_list split, np_dim size, int count)
{
    if (split.count != count) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "split has %d sizes, but num_outputs is %d", split.count,
                count);
    }
    np_dim total = np_dim_of(0);
    for (int i = 0; i < count; i++) {
        if (np_dim_surely_less(b, split.items[i], np_dim_of(0))) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "a size in split is negative: %s",
                    np_dim_text(b, split.items[i]));
        }
        total = np_dim_add(b, total, split.items[i]);
    }
    if (np_dim_surely_differ(b, total, size)) {
        np_fail(b, NEAP_ERROR_SHAPE, "the sizes in split add up to %s, but the axis has %s",
                np_dim_text(b, total), np_dim_text(b, size));
    }
    return split.items;
}

static void lower_split(np_builder *b, np_call *call)
{
    int count = count_parts(b, call);
    np_promise(call, count);
    np_value *x = np_operand(call, "x");
    int axis = np_axis(call, "axis", x->shape.rank);
    np_dim size = x->shape.dims[axis];
    const np_dim *sizes = np_given(call, "split")
                              ? given_parts(b, np_sizes_of(call, "split"), size, count)
                              : equal_parts(b, size, count);
    np_dim start = np_dim_of(0);
    for (int i = 0; i < count; i++) {
        np_yield(call, np_slice(b, x, axis, start, sizes[i], 1));
        start = np_dim_add(b, start, sizes[i]);
    }
}

static void lower_concat(np_builder *b, np_call *call)
{
    np_value_list parts = np_operands(call, "x");
    int axis = np_axis(call, "axis", parts.items[0]->shape.rank);
    np_yield(call, np_concat(b, parts.items, parts.count, axis));
}

static void lower_pad(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *filler = np_fit(b, np_scalar_operand(b, call, "constant_value"), x->type);
    np_border border = (np_border)np_choice(call, "mode");
    np_dim_list pads = np_sizes_of(call, "pads");
    np_int_list axes = np_ints(call, "axes");
    np_axes(call, "axes", x->shape.rank);
    int count = np_given(call, "axes") ? axes.count : x->shape.rank;
    if (pads.count != 2 * count) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "pads needs %d numbers for %d axes, but has %d", 2 * count,
                count, pads.count);
    }
    for (int i = 0; i < count; i++) {
        int axis = axes.count ? np_axis_of(b, axes.items[i], x->shape.rank) : i;
        x = np_pad_axis(b, x, axis, pads.items[i], pads.items[count + i], border, filler);
    }
    np_yield(call, x);
}

static const np_op ops[] = {
    {{"slice", "Takes part of x, given in NumPy's notation or as lists of integers."},
     lower_slice,
     NP_PARAMETERS(
         NP_X,
         NP_SLICE("starts", NP_REQUIRED,
                  "Text such as \"..., 0:3\", \"::-1\" or \"2, None\"; or a start for each axis."),
         NP_INTS("ends", NP_OPTIONAL, "Where each axis stops, which is left out."),
         NP_INTS("axes", NP_OPTIONAL, "The axis of each start; by default the first ones."),
         NP_INTS("steps", NP_OPTIONAL, "The step along each axis; by default 1."),
         NP_INTS("bounds", NP_OPTIONAL, "One integer for each ? in the text."))},
    {{"split", "Cuts x into parts along an axis.", "*"},
     lower_split,
     NP_PARAMETERS(NP_X, NP_INTS("split", NP_OPTIONAL, "The size of each part."),
                   NP_INT("axis", "0", "The axis to cut."),
                   NP_INT("num_outputs", NP_OPTIONAL,
                          "The count of parts. Without split, the last ones may be smaller."))},
    {{"concat", "Joins values along an axis."},
     lower_concat,
     NP_PARAMETERS(NP_OPERANDS("x", "The parts, which agree on the other axes."),
                   NP_INT("axis", "0", "The axis to join along."))},
    {{"pad", "Adds elements at the ends of axes."},
     lower_pad,
     NP_PARAMETERS(NP_X,
                   NP_INTS("pads", NP_REQUIRED,
                           "The count before each axis, then that after each. Negative ones crop."),
                   NP_OPERAND_OR("constant_value", "0", "What the constant mode adds."),
                   NP_INTS("axes", NP_OPTIONAL, "The axes that pads is for; by default all."),
                   NP_CHOICE("mode", NP_BORDER_NAMES, "constant",
                             "Where the elements come from. Reflect does not repeat the edge."))},
};

NP_DEFINE_OPS(slicing, ops);
