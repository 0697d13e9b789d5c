#include "ops/registry.h"

#include "ir/stencil.h"
#include "kernels/scalar_maths.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_RADIUS = 1 << 15 };

static np_stencil_details window(np_call *call, np_stencil_kind kind, int64_t height, int64_t width)
{
    return (np_stencil_details){kind, np_choice(call, "border"), (int32_t)height, (int32_t)width};
}

static np_value *weights_of(np_builder *b, const np_value *x, const double *numbers, int64_t count)
{
    neap_type type = np_working_type(x->type);
    void *data;
    np_value *weights = np_new_constant(b, type, &(np_shape){1, {np_dim_of(count)}}, &data);
    for (int64_t i = 0; i < count; i++) {
        np_element_set_float((char *)data + i * neap_type_size(type), type, numbers[i]);
    }
    return weights;
}

/* Blurs both ways with the same even weights, which `profile` gives before they are normalised. */
static void blur(np_builder *b, np_call *call, int64_t radius,
                 double (*profile)(double distance, double sigma), double sigma)
{
    np_value *x = np_operand(call, "x");
    int64_t taps = 2 * radius + 1;
    double *numbers = NP_NEW(b->region, double, 2 * taps);
    double total = 0;
    for (int64_t i = 0; i < taps; i++) {
        total += numbers[i] = profile((double)(i - radius), sigma);
    }
    for (int64_t i = 0; i < taps; i++) {
        numbers[taps + i] = numbers[i] /= total;
    }
    np_stencil_details details = window(call, NP_STENCIL_SEPARABLE, taps, taps);
    details.vertical_symmetry = details.horizontal_symmetry = NP_EVEN;
    np_yield(call, np_stencil(b, x, weights_of(b, x, numbers, 2 * taps), &details));
}

static double bell(double distance, double sigma)
{
    return distance == 0 ? 1 : nk_exp(-0.5 * (distance / sigma) * (distance / sigma));
}

static double flat(double distance, double sigma)
{
    (void)distance, (void)sigma;
    return 1;
}

static void lower_gaussian(np_builder *b, np_call *call)
{
    double sigma = np_float(call, "sigma");
    if (!(sigma >= 0 && 3 * sigma <= MOST_RADIUS)) {
        char text[NP_NUMBER_TEXT];
        np_fail(b, NEAP_ERROR_RANGE, "sigma must be from 0 to %d, but is %s", MOST_RADIUS / 3,
                np_format_float(sigma, NEAP_F64, text));
    }
    blur(b, call, (int64_t)ceil(3 * sigma), bell, sigma);
}

static int64_t radius_of(np_builder *b, np_call *call)
{
    int64_t radius = np_int(call, "radius");
    if (radius < 0 || radius > MOST_RADIUS) {
        np_fail(b, NEAP_ERROR_RANGE, "the radius must be from 0 to %d, but is %" PRId64,
                MOST_RADIUS, radius);
    }
    return radius;
}

static void lower_box(np_builder *b, np_call *call)
{
    blur(b, call, radius_of(b, call), flat, 0);
}

static void lower_extreme(np_builder *b, np_call *call)
{
    int64_t taps = 2 * radius_of(b, call) + 1;
    np_stencil_details details = window(call, (np_stencil_kind)call->op->variant, taps, taps);
    np_yield(call, np_stencil(b, np_operand(call, "x"), NULL, &details));
}

static void lower_filter2d(np_builder *b, np_call *call)
{
    np_value *kernel = np_operand(call, "kernel");
    np_expect_rank(b, kernel, "the kernel", 2, 2);
    int64_t height = np_dim_fixed(b, kernel->shape.dims[0]);
    int64_t width = np_dim_fixed(b, kernel->shape.dims[1]);
    if (np_least(height, width) < 1 || np_most(height, width) > MOST_RADIUS) {
        np_fail(b, NEAP_ERROR_SHAPE, "the kernel's sides must be from 1 to %d, but it is %s",
                MOST_RADIUS, np_value_text(b, kernel));
    }
    np_stencil_details details = window(call, NP_STENCIL_DENSE, height, width);
    np_yield(call, np_stencil(b, np_operand(call, "x"), kernel, &details));
}

static np_value *slope(np_builder *b, np_call *call, np_value *x, bool downwards)
{
    static const double taps[] = {1, 2, 1, -1, 0, 1, 1, 2, 1};
    np_stencil_details details = window(call, NP_STENCIL_SEPARABLE, 3, 3);
    details.vertical_symmetry = downwards ? NP_ODD : NP_EVEN;
    details.horizontal_symmetry = downwards ? NP_EVEN : NP_ODD;
    return np_stencil(b, x, weights_of(b, x, taps + (downwards ? 3 : 0), 6), &details);
}

static void lower_sobel(np_builder *b, np_call *call)
{
    np_value *x = np_floating(b, np_operand(call, "x"));
    np_yield(call, slope(b, call, x, false));
    np_yield(call, slope(b, call, x, true));
}

static void lower_normal_map(np_builder *b, np_call *call)
{
    np_value *height = np_floating(b, np_operand(call, "x"));
    if (height->shape.rank == 3 && !np_dim_surely_differ(b, height->shape.dims[2], np_dim_of(1))) {
        height =
            np_reshape(b, height, &(np_shape){2, {height->shape.dims[0], height->shape.dims[1]}});
    }
    if (height->shape.rank != 2) {
        np_fail(b, NEAP_ERROR_SHAPE, "the height map must be [H, W] or [H, W, 1], but is %s",
                np_value_text(b, height));
    }
    /* Sobel's weights give eight times the slope. */
    np_value *scale =
        np_mul(b, np_cast(b, np_operand(call, "strength"), height->type), np_number(b, 0.125));
    np_value *up = np_bool(call, "y_down") ? np_unary(b, NK_NEG, scale) : scale;
    np_value *x = np_mul(b, slope(b, call, height, false), np_unary(b, NK_NEG, scale));
    np_value *y = np_mul(b, slope(b, call, height, true), up);
    np_value *one = np_number(b, 1);
    np_value *z = np_div(b, one, np_unary(b, NK_SQRT, np_fma(b, x, x, np_fma(b, y, y, one))));
    np_value *parts[] = {np_mul(b, x, z), np_mul(b, y, z), z};
    for (size_t i = 0; i < NP_COUNT(parts); i++) {
        parts[i] = np_unsqueeze(b, parts[i], 2);
    }
    np_yield(call, np_concat(b, parts, NP_COUNT(parts), 2));
}

#define IMAGE NP_OPERAND("x", "The image, as [H, W] or [H, W, C]. Integers give f32.")
#define BORDER                                      \
    NP_CHOICE("border", NP_BORDER_NAMES, "reflect", \
              "What lies outside: a mirror image without the edge, the edge, the far side, or 0.")

static const neap_parameter square_window[] = {
    IMAGE,
    NP_INT("radius", "1", "The window is 2 * radius + 1 pixels wide and high."),
    BORDER,
    {0}};

static const np_op ops[] = {
    {{"gaussian_blur", "Blurs with normalised Gaussian weights over a radius of ceil(3 * sigma)."},
     lower_gaussian,
     NP_PARAMETERS(IMAGE, NP_FLOAT("sigma", NP_REQUIRED, "The standard deviation, in pixels."),
                   BORDER)},
    {{"box_blur", "The mean of a square window."}, lower_box, square_window},
    {{"erode", "The least value in a square window."},
     lower_extreme,
     square_window,
     NP_STENCIL_MIN},
    {{"dilate", "The greatest value in a square window."},
     lower_extreme,
     square_window,
     NP_STENCIL_MAX},
    {{"filter2d", "Correlates each channel with a kernel, centred on [rows // 2, columns // 2]."},
     lower_filter2d,
     NP_PARAMETERS(IMAGE, NP_OPERAND("kernel", "The weights, as [rows, columns]."), BORDER)},
    {{"sobel", "The unscaled 3 x 3 Sobel slopes, to the right and downwards.", "dx|dy"},
     lower_sobel,
     NP_PARAMETERS(IMAGE, BORDER)},
    {{"normal_map", "Unit surface normals of a height map, as [H, W, 3] in [-1, 1]."},
     lower_normal_map,
     NP_PARAMETERS(NP_OPERAND("x", "The heights, as [H, W] or [H, W, 1]."),
                   NP_OPERAND_OR("strength", "1", "How many pixels high a height of 1 is."), BORDER,
                   NP_BOOL("y_down", "false", "Points y down the image, as Direct3D does."))},
};

NP_DEFINE_OPS(filter, ops);
