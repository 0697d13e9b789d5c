/* Conversions of pixels. Channels lie along the last axis: grey, grey and alpha, RGB or RGBA. */
#include "ops/graphics.h"
#include "ops/indexing.h"

/* The curve of IEC 61966-2-1: a line near black, and then a power. */
#define SRGB_SLOPE 12.92
#define SRGB_OFFSET 0.055
#define SRGB_GAMMA 2.4
#define SRGB_ENCODED_KNEE 0.04045
#define SRGB_LINEAR_KNEE 0.0031308

/* The number that stands for 1. */
static double full_scale(np_builder *b, neap_type type)
{
    if (type == NEAP_BOOL || neap_type_is_float(type)) {
        return 1;
    }
    if (neap_type_size(type) > 2) {
        np_fail(b, NEAP_ERROR_TYPE, "%s has no range that stands for 0 to 1; use cast and scale it",
                neap_type_name(type));
    }
    return (double)np_type_highest(type) + np_type_is_signed(type);
}

/* With the reciprocal in two parts, every 16-bit quotient is correctly rounded. */
np_value *np_to_float(np_builder *b, np_value *x)
{
    double reciprocal = 1 / full_scale(b, x->type);
    double high = (float)reciprocal;
    x = np_floating(b, x);
    if (high == reciprocal) {
        return high == 1 ? x : np_mul(b, x, np_number(b, high));
    }
    np_value *low = np_mul(b, x, np_number(b, reciprocal - high));
    return np_fma(b, x, np_number(b, high), low);
}

static np_value *rounded_to(np_builder *b, np_value *x, neap_type type)
{
    return np_convert(b, x, type, NP_ROUND_NEAREST, np_type_is_integer(type));
}

static void lower_to_float(np_builder *b, np_call *call)
{
    np_yield(call, np_to_float(b, np_operand(call, "x")));
}

static void lower_from_float(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    neap_type type = np_type(call, "type");
    if (!neap_type_is_float(x->type) && !x->literal) {
        np_fail(b, NEAP_ERROR_TYPE, "x must hold floats, but is %s; to_float makes them",
                np_value_text(b, x));
    }
    x = np_working_float(b, x);
    if (type == NEAP_BOOL) {
        np_yield(call, np_binary(b, NK_LT, np_number(b, 0.5), x));
        return;
    }
    np_yield(call, rounded_to(b, np_mul(b, x, np_number(b, full_scale(b, type))), type));
}

static np_components channels_of(np_builder *b, np_value *image)
{
    return np_take_apart(b, image, -1, 1, NP_MOST_COMPONENTS, "channels");
}

static bool has_alpha(int64_t channel_count)
{
    return channel_count % 2 == 0;
}

static np_value *luminance(np_builder *b, np_components pixel)
{
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    np_value *sum = np_working_float(b, pixel.items[0]);
    if (pixel.count < 3) {
        return sum;
    }
    sum = np_mul(b, sum, np_number(b, weights[0]));
    for (int i = 1; i < 3; i++) {
        sum = np_fma(b, np_working_float(b, pixel.items[i]), np_number(b, weights[i]), sum);
    }
    return sum;
}

static void lower_luminance(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_cast(b, luminance(b, channels_of(b, x)), np_fraction_type(x->type)));
}

static void lower_to_channels(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int64_t count = np_int(call, "n");
    if (count < 1 || count > NP_MOST_COMPONENTS) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "n must be from 1 to 4, but is %lld", (long long)count);
    }
    np_components from = x->shape.rank == 2 ? (np_components){{x}, 1} : channels_of(b, x);
    np_value *to[NP_MOST_COMPONENTS];
    for (int i = 0; i < 3; i++) {
        to[i] = from.items[from.count < 3 ? 0 : i];
    }
    if (count < 3 && from.count >= 3) {
        to[0] = rounded_to(b, luminance(b, from), x->type);
    }
    if (has_alpha(count)) {
        to[count - 1] = has_alpha(from.count) ? from.items[from.count - 1]
                                              : np_scalar(b, x->type, full_scale(b, x->type));
    }
    np_yield(call, np_stack(b, to, (int)count, -1));
}

static void lower_premultiply(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_components pixel = channels_of(b, x);
    for (int i = 0; has_alpha(pixel.count) && i < pixel.count - 1; i++) {
        np_value *alpha = np_to_float(b, pixel.items[pixel.count - 1]);
        pixel.items[i] = rounded_to(b, np_mul(b, pixel.items[i], alpha), x->type);
    }
    np_yield(call, np_stack(b, pixel.items, pixel.count, -1));
}

/* Both curves apply their offset as a blend towards 1, which keeps white exact. */
static np_value *decode_srgb(np_builder *b, np_value *x)
{
    np_value *base = np_blend(b, x, np_number(b, 1), np_number(b, SRGB_OFFSET / (1 + SRGB_OFFSET)));
    np_value *curve = np_binary(b, NK_POW, base, np_number(b, SRGB_GAMMA));
    np_value *line = np_mul(b, x, np_number(b, 1 / SRGB_SLOPE));
    return np_where(b, np_binary(b, NK_LE, x, np_number(b, SRGB_ENCODED_KNEE)), line, curve);
}

static np_value *encode_srgb(np_builder *b, np_value *x)
{
    np_value *root = np_binary(b, NK_POW, x, np_number(b, 1 / SRGB_GAMMA));
    np_value *curve = np_fma(b, np_sub(b, root, np_number(b, 1)), np_number(b, SRGB_OFFSET), root);
    np_value *line = np_mul(b, x, np_number(b, SRGB_SLOPE));
    return np_where(b, np_binary(b, NK_LE, x, np_number(b, SRGB_LINEAR_KNEE)), line, curve);
}

enum { DECODE, ENCODE };

/* As a constant, it folds before contraction can move the rounding of to_float. */
static np_value *every_u8(np_builder *b)
{
    void *data;
    np_value *levels = np_new_constant(b, NEAP_U8, &(np_shape){1, {np_dim_of(256)}}, &data);
    for (int level = 0; level < 256; level++) {
        ((uint8_t *)data)[level] = (uint8_t)level;
    }
    return levels;
}

/* For u8, a table of the same formula is quicker than the power. */
static np_value *transfer(np_builder *b, np_value *x, int direction)
{
    if (x->type == NEAP_U8) {
        np_value *table = transfer(b, np_to_float(b, every_u8(b)), direction);
        return np_gather(b, table, np_cast(b, x, NEAP_I32));
    }
    np_value *unit = np_without_f16(b, np_to_float(b, x));
    np_value *result = direction == DECODE ? decode_srgb(b, unit) : encode_srgb(b, unit);
    return np_cast(b, result, np_fraction_type(x->type));
}

static void lower_transfer(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    if (!np_bool(call, "keep_alpha")) {
        np_yield(call, transfer(b, x, call->op->variant));
        return;
    }
    np_components pixel = channels_of(b, x);
    for (int i = 0; i < pixel.count; i++) {
        bool alpha = has_alpha(pixel.count) && i == pixel.count - 1;
        np_value *channel = pixel.items[i];
        pixel.items[i] = alpha ? np_to_float(b, channel) : transfer(b, channel, call->op->variant);
    }
    np_yield(call, np_stack(b, pixel.items, pixel.count, -1));
}

#define PIXELS NP_OPERAND("x", "Pixels, with grey, grey and alpha, RGB or RGBA on the last axis.")
#define TRANSFER_PARAMETERS                                                             \
    NP_PARAMETERS(NP_OPERAND("x", "The values. Integers first go through `to_float`."), \
                  NP_BOOL("keep_alpha", "false", "Spares the last of 2 or 4 channels."))

static const np_op ops[] = {
    {{"to_float", "Maps u8 and u16 to [0, 1], and i8 and i16 to [-1, 1), as f32. Floats stay."},
     lower_to_float,
     NP_PARAMETERS(NP_X)},
    {{"from_float", "The inverse of `to_float`. It rounds to nearest and saturates; NaN gives 0."},
     lower_from_float,
     NP_PARAMETERS(NP_X, NP_TYPE("type", "u8", "The result's type."))},
    {{"to_channels", "Converts between grey, grey and alpha, RGB and RGBA, in the same type."},
     lower_to_channels,
     NP_PARAMETERS(NP_OPERAND("x", "Pixels with 1 to 4 channels last, or a grey [H, W] image."),
                   NP_INT("n", NP_REQUIRED, "The result's channels. New alpha is opaque."))},
    {{"srgb_to_linear", "Decodes sRGB values to linear light."},
     lower_transfer,
     TRANSFER_PARAMETERS,
     DECODE},
    {{"linear_to_srgb", "Encodes linear light as sRGB values."},
     lower_transfer,
     TRANSFER_PARAMETERS,
     ENCODE},
    {{"premultiply", "Multiplies the colours by their alpha, in the same type."},
     lower_premultiply,
     NP_PARAMETERS(PIXELS)},
    {{"luminance", "Weights RGB as Rec. 709 does, and drops the channel axis. Integers give f32 on "
                   "their own scale."},
     lower_luminance,
     NP_PARAMETERS(PIXELS)},
};

NP_DEFINE_OPS(colour, ops);
