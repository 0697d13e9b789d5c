#include "ir/resample.h"
#include "ops/registry.h"

#include <math.h>

enum { STRETCH, NOT_LARGER, NOT_SMALLER };

/* What a call asks for. The lists of sizes, scales and the roi have an entry for each named axis.
 */
typedef struct request {
    np_value *x;
    int named[NEAP_MAX_RANK];
    int count;
    np_resample_axis axes[NEAP_MAX_RANK];
    np_shape shape;
} request;

static void expect_entries(np_builder *b, const request *r, const char *name, int count, int each)
{
    if (count != r->count * each) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s has %d entries, but needs %d for %d axes of %s", name,
                count, r->count * each, r->count, np_value_text(b, r->x));
    }
}

static _Noreturn void bad_number(np_builder *b, const char *name, double value, const char *rule)
{
    char text[NP_NUMBER_TEXT];
    np_fail(b, NEAP_ERROR_ARGUMENT, "%s has %s, which is not %s", name,
            np_format_float(value, NEAP_F64, text), rule);
}

static np_resample_axis read_filter(np_builder *b, np_call *call)
{
    static const int16_t filters[] = {NP_RESAMPLE_NEAREST, NP_RESAMPLE_LINEAR, NP_RESAMPLE_CUBIC};
    np_resample_axis how = {.filter = filters[np_choice(call, "mode")],
                            .alignment = (int16_t)np_choice(call, "coordinate_transformation_mode"),
                            .nearest_rule = (int16_t)np_choice(call, "nearest_mode"),
                            .antialias = np_bool(call, "antialias"),
                            .exclude_outside = np_bool(call, "exclude_outside"),
                            .cubic_a = np_float(call, "cubic_coeff_a"),
                            .crop_end = 1};
    if (!isfinite(how.cubic_a)) {
        bad_number(b, "cubic_coeff_a", how.cubic_a, "finite");
    }
    return how;
}

static void read_axes(np_builder *b, np_call *call, request *r)
{
    const int rank = r->x->shape.rank;
    np_axes(call, "axes", rank); /* refuses a repeated one */
    np_int_list axes = np_ints(call, "axes");
    np_resample_axis how = read_filter(b, call);
    r->count = axes.count > 0 ? axes.count : rank;
    for (int i = 0; i < r->count; i++) {
        r->named[i] = axes.count > 0 ? np_axis_of(b, axes.items[i], rank) : i;
        r->axes[r->named[i]] = how;
    }
}

static void read_roi(np_builder *b, np_call *call, request *r)
{
    np_float_list roi = np_floats(call, "roi");
    expect_entries(b, r, "roi", roi.count, 2);
    for (int i = 0; i < roi.count; i++) {
        if (!isfinite(roi.items[i])) {
            bad_number(b, "roi", roi.items[i], "finite");
        }
        np_resample_axis *how = &r->axes[r->named[i % r->count]];
        *(i < r->count ? &how->crop_start : &how->crop_end) = roi.items[i];
    }
}

static np_dim scaled_size(np_builder *b, np_dim size, double scale)
{
    if (!(scale > 0 && scale < 0x1p40)) {
        bad_number(b, "scales", scale, "above 0 and below 2^40");
    }
    if (scale == floor(scale)) {
        return np_dim_mul(b, size, np_dim_of((int64_t)scale));
    }
    /* A half or a quarter rounds nowhere, so it can follow a range of sizes. */
    if (scale * 16 == floor(scale * 16) && np_dim_range(b, size).high < (int64_t)(0x1p20 / scale)) {
        return np_dim_div(b, np_dim_mul(b, size, np_dim_of((int64_t)(scale * 16))), np_dim_of(16));
    }
    /* In f32, so that 0.7 of 10 is 7 whether the 0.7 was rounded up or down. */
    double exact = scale * (double)np_dim_fixed(b, size);
    return np_dim_of((int64_t)(exact < 0x1p22 ? (float)exact : fmin(exact, 0x1p62)));
}

static void apply_scales(np_builder *b, request *r, np_float_list scales)
{
    expect_entries(b, r, "scales", scales.count, 1);
    for (int i = 0; i < r->count; i++) {
        int axis = r->named[i];
        r->shape.dims[axis] = scaled_size(b, r->x->shape.dims[axis], scales.items[i]);
        r->axes[axis].scaled = scales.items[i];
        r->axes[axis].unscaled = 1;
    }
}

static void apply_sizes(np_builder *b, request *r, const char *name, np_dim_list sizes)
{
    expect_entries(b, r, name, sizes.count, 1);
    for (int i = 0; i < r->count; i++) {
        if (np_dim_surely_less(b, sizes.items[i], np_dim_of(0))) {
            np_fail(b, NEAP_ERROR_SHAPE, "%s has %s, which is negative", name,
                    np_dim_text(b, sizes.items[i]));
        }
        r->shape.dims[r->named[i]] = sizes.items[i];
    }
}

/* Gives all named axes the smallest of their scales, or the largest. */
static void keep_aspect_ratio(np_builder *b, request *r, int policy)
{
    double scaled = 0;
    double unscaled = 0;
    for (int i = 0; i < r->count; i++) {
        double size = (double)np_dim_fixed(b, r->x->shape.dims[r->named[i]]);
        double new_size = (double)np_dim_fixed(b, r->shape.dims[r->named[i]]);
        if (size == 0) {
            np_fail(b, NEAP_ERROR_SHAPE, "the empty %s has no aspect ratio",
                    np_value_text(b, r->x));
        }
        if (i == 0 || (new_size * unscaled < scaled * size) == (policy == NOT_LARGER)) {
            scaled = new_size;
            unscaled = size;
        }
    }
    for (int i = 0; i < r->count; i++) {
        int axis = r->named[i];
        double exact = (double)r->x->shape.dims[axis].code * scaled / unscaled;
        r->shape.dims[axis] = np_dim_of((int64_t)fmin(exact + 0.5, 0x1p62));
        r->axes[axis].scaled = scaled;
        r->axes[axis].unscaled = unscaled;
    }
}

static np_value *resample(np_builder *b, request *r)
{
    for (int axis = 0; axis < r->shape.rank; axis++) {
        np_resample_axis *how = &r->axes[axis];
        if (r->shape.dims[axis].code == r->x->shape.dims[axis].code &&
            how->scaled == how->unscaled && how->crop_start == 0 && how->crop_end == 1) {
            *how = (np_resample_axis){NP_RESAMPLE_KEEP};
        }
    }
    return np_resample(b, r->x, &r->shape, r->axes);
}

/* Replaces what a crop took from outside one axis. */
static np_value *extrapolate(np_builder *b, const request *r, int axis, np_value *y, double fill)
{
    const np_resample_axis *how = &r->axes[axis];
    if (fmin(how->crop_start, how->crop_end) >= 0 && fmax(how->crop_start, how->crop_end) <= 1) {
        return y;
    }
    int64_t size = np_dim_fixed(b, r->x->shape.dims[axis]);
    int64_t new_size = np_dim_fixed(b, r->shape.dims[axis]);
    np_shape line = {r->shape.rank - axis, {r->shape.dims[axis]}};
    for (int i = 1; i < line.rank; i++) {
        line.dims[i] = np_dim_of(1);
    }
    void *data;
    np_value *inside = np_new_constant(b, NEAP_BOOL, &line, &data);
    for (int64_t i = 0; b->planner && i < new_size; i++) {
        np_check_time(b->trap);
        double position = np_resample_position(how, size, new_size, i);
        ((uint8_t *)data)[i] = position >= 0 && position <= (double)(size - 1);
    }
    return np_where(b, inside, y, np_scalar(b, y->type, fill));
}

static void lower_resize(np_builder *b, np_call *call)
{
    request r = {.x = np_operand(call, "x")};
    r.shape = r.x->shape;
    np_expect_rank(b, r.x, "x", 1, NEAP_MAX_RANK);
    read_axes(b, call, &r);
    if (r.axes[r.named[0]].alignment == NP_TF_CROP_AND_RESIZE) {
        read_roi(b, call, &r);
    }
    np_dim_list sizes = np_sizes_of(call, "sizes");
    np_float_list scales = np_floats(call, "scales");
    if ((sizes.count > 0) == (scales.count > 0)) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "give either sizes or scales%s",
                sizes.count > 0 ? ", not both" : "");
    }
    int policy = np_choice(call, "keep_aspect_ratio_policy");
    if (scales.count > 0) {
        apply_scales(b, &r, scales);
    } else {
        apply_sizes(b, &r, "sizes", sizes);
        if (policy != STRETCH) {
            keep_aspect_ratio(b, &r, policy);
        }
    }
    np_value *y = resample(b, &r);
    for (int i = 0; i < r.count; i++) {
        y = extrapolate(b, &r, r.named[i], y, np_float(call, "extrapolation_value"));
    }
    np_yield(call, y);
}

static void lower_resize_image(np_builder *b, np_call *call)
{
    np_resample_axis how = {.filter = (int16_t)(NP_RESAMPLE_NEAREST + np_choice(call, "filter")),
                            .nearest_rule = NP_PREFER_CEIL,
                            .antialias = true,
                            .exclude_outside = true,
                            .cubic_a = -0.5,
                            .crop_end = 1};
    request r = {.x = np_operand(call, "x"), .named = {0, 1}, .count = 2, .axes = {how, how}};
    r.shape = r.x->shape;
    np_expect_rank(b, r.x, "x", 2, 3);
    apply_sizes(b, &r, "size", np_sizes_of(call, "size"));
    np_yield(call, resample(b, &r));
}

static const np_op ops[] = {
    {{"resize", "Resizes any axes by interpolation. Integers round and saturate."},
     lower_resize,
     NP_PARAMETERS(
         NP_OPERAND("x", "The values."),
         NP_INTS("sizes", NP_OPTIONAL, "The new size of each axis."),
         NP_FLOATS("scales", NP_OPTIONAL,
                   "In place of sizes, a factor for each. Sizes round down."),
         NP_CHOICE("mode", "nearest|linear|cubic", "nearest", "The interpolation."),
         NP_INTS("axes", NP_OPTIONAL,
                 "The axes that sizes, scales and roi are for; all by default."),
         NP_BOOL("antialias", "false", "Widens the filter where an axis shrinks."),
         NP_CHOICE("coordinate_transformation_mode",
                   "half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|"
                   "tf_half_pixel_for_nn|tf_crop_and_resize",
                   "half_pixel", "Where in x an element of the result lies."),
         NP_CHOICE("nearest_mode", "round_prefer_floor|round_prefer_ceil|floor|ceil",
                   "round_prefer_floor", "How the mode nearest rounds a position."),
         NP_CHOICE("keep_aspect_ratio_policy", "stretch|not_larger|not_smaller", "stretch",
                   "The last two scale all the axes alike, to fit within sizes or to cover them."),
         NP_FLOAT("cubic_coeff_a", "-0.75", "The slope of the cubic filter at 1."),
         NP_BOOL("exclude_outside", "false",
                 "Drops weights past an edge, instead of repeating it."),
         NP_FLOATS("roi", NP_OPTIONAL,
                   "For tf_crop_and_resize: the starts and then the ends, from 0 to 1."),
         NP_FLOAT("extrapolation_value", "0", "For tf_crop_and_resize: the value outside x."))},
    {{"resize_image", "Resizes an image with antialiasing, and keeps its type."},
     lower_resize_image,
     NP_PARAMETERS(NP_OPERAND("x", "The image, as [H, W] or [H, W, C]."),
                   NP_INTS("size", NP_REQUIRED, "The new [height, width]."),
                   NP_CHOICE("filter", "nearest|box|linear|cubic|lanczos", "linear",
                             "From the fastest to the sharpest. cubic is Catmull-Rom, lanczos has "
                             "three lobes, and nearest does not antialias."))},
};

NP_DEFINE_OPS(resize, ops);
