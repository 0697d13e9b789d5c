/* Lengths that the primitive does not take are built from those that it does. Signals here are
 * [outer, samples, inner, 1 or 2]. */
#include "ir/fft.h"

#include "ir/maps.h"
#include "ir/views.h"
#include "kernels/fft.h"
#include "kernels/scalar_maths.h"

#define LONGEST_SIGNAL (INT64_C(1) << 31)

static np_value *transform(np_builder *b, np_value *x, np_fft_details details, int64_t bins);

/* Cuts an axis to `length`, or fills it with zeros up to that. */
static np_value *fit_axis(np_builder *b, np_value *x, int axis, int64_t length)
{
    int64_t size = np_dim_fixed(b, x->shape.dims[axis]);
    if (size >= length) {
        return np_slice(b, x, axis, np_dim_of(0), np_dim_of(length), 1);
    }
    np_shape missing = x->shape;
    missing.dims[axis] = np_dim_of(length - size);
    np_value *parts[] = {x, np_broadcast(b, np_scalar(b, x->type, 0), &missing)};
    return np_concat(b, parts, 2, axis);
}

static np_value *part_of(np_builder *b, np_value *x, int part)
{
    return np_slice(b, x, x->shape.rank - 1, np_dim_of(part), np_dim_of(1), 1);
}

/* The last axis of x is 1 or 2, and that of y is 2. The rest broadcast. */
static np_value *complex_product(np_builder *b, np_value *x, np_value *y)
{
    if (np_dim_is(x->shape.dims[x->shape.rank - 1], 1)) {
        return np_mul(b, x, y);
    }
    np_value *xs[] = {part_of(b, x, 0), part_of(b, x, 1)};
    np_value *ys[] = {part_of(b, y, 0), part_of(b, y, 1)};
    np_value *parts[] = {np_sub(b, np_mul(b, xs[0], ys[0]), np_mul(b, xs[1], ys[1])),
                         np_add(b, np_mul(b, xs[0], ys[1]), np_mul(b, xs[1], ys[0]))};
    return np_concat(b, parts, 2, parts[0]->shape.rank - 1);
}

/* A constant [1, count, 1, 2] of points on the unit circle. */
typedef struct root_table {
    np_value *value;
    char *elements;
    np_trap *trap; /* a long table can outlast a time limit */
} root_table;

static root_table new_roots(np_builder *b, neap_type type, int64_t count)
{
    void *elements;
    np_shape shape = np_shape_of(b, 4, (const int64_t[]){1, count, 1, 2});
    np_value *value = np_new_constant(b, type, &shape, &elements);
    return (root_table){value, elements, b->trap};
}

static void set_root(root_table table, int64_t index, int64_t numerator, int64_t denominator,
                     bool inverse)
{
    double sine;
    double cosine;
    np_check_time(table.trap);
    nk_turn(numerator % denominator, denominator, &sine, &cosine);
    neap_type type = table.value->type;
    int64_t bytes = (int64_t)neap_type_size(type);
    np_element_set_float(table.elements + 2 * index * bytes, type, cosine);
    np_element_set_float(table.elements + (2 * index + 1) * bytes, type, inverse ? sine : -sine);
}

static np_value *as_signal(np_builder *b, np_value *x, np_dim outer, int64_t samples, np_dim inner)
{
    np_dim parts = x->shape.dims[x->shape.rank - 1];
    return np_reshape(b, x, &(np_shape){4, {outer, np_dim_of(samples), inner, parts}});
}

/* Cooley and Tukey: the signal as a matrix, transformed down its columns and then along its rows.
 */
static np_value *by_factors(np_builder *b, np_value *x, np_fft_details details, int64_t rows)
{
    const int64_t columns = details.length / rows;
    const np_dim outer = x->shape.dims[0], inner = x->shape.dims[2];
    root_table twiddles = new_roots(b, x->type, details.length);
    for (int64_t i = 0; i < details.length; i++) {
        set_root(twiddles, i, i / columns * (i % columns), details.length, details.inverse);
    }
    x = fit_axis(b, x, 1, details.length);
    x = as_signal(b, x, outer, rows, np_dim_mul(b, np_dim_of(columns), inner));
    x = transform(b, x, (np_fft_details){rows, details.inverse}, rows);
    x = complex_product(b, as_signal(b, x, outer, details.length, inner), twiddles.value);
    x = as_signal(b, x, np_dim_mul(b, outer, np_dim_of(rows)), columns, inner);
    x = transform(b, x, (np_fft_details){columns, details.inverse}, columns);
    np_shape matrix = {5, {outer, np_dim_of(rows), np_dim_of(columns), inner, np_dim_of(2)}};
    return as_signal(b, np_move_axis(b, np_reshape(b, x, &matrix), 1, 2), outer, details.length,
                     inner);
}

/* Bluestein: since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution with a chirp, and
 * that can be done at any longer length. */
static np_value *by_convolution(np_builder *b, np_value *x, np_fft_details details)
{
    const int64_t length = details.length;
    int64_t padded = 2;
    while (padded < 2 * length - 1) {
        padded *= 2;
    }
    root_table chirp = new_roots(b, x->type, length);
    root_table filter = new_roots(b, x->type, padded);
    for (int64_t i = 0; i < length; i++) {
        set_root(chirp, i, i * i, 2 * length, details.inverse);
        set_root(filter, i, i * i, 2 * length, !details.inverse);
        set_root(filter, (padded - i) % padded, i * i, 2 * length, !details.inverse);
    }
    np_fft_details forward = {padded, false};
    np_value *response =
        np_mul(b, transform(b, filter.value, forward, padded), np_number(b, 1 / (double)padded));
    x = complex_product(b, fit_axis(b, x, 1, length), chirp.value);
    x = complex_product(b, transform(b, x, forward, padded), response);
    return complex_product(b, transform(b, x, (np_fft_details){padded, true}, length), chirp.value);
}

static bool has_small_factors(int64_t length)
{
    for (int factor = 2; factor <= NK_FFT_LARGEST_RADIX; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

/* The largest that is not above the square root. */
static int64_t middle_factor(int64_t length)
{
    int64_t best = 1;
    for (int64_t factor = 2; factor * factor <= length; factor++) {
        best = length % factor == 0 ? factor : best;
    }
    return best;
}

static np_value *transform(np_builder *b, np_value *x, np_fft_details details, int64_t bins)
{
    if (!has_small_factors(details.length)) {
        return fit_axis(b, by_convolution(b, x, details), 1, bins);
    }
    if (details.length > NP_FFT_LONGEST) {
        return fit_axis(b, by_factors(b, x, details, middle_factor(details.length)), 1, bins);
    }
    np_shape shape = {4, {x->shape.dims[0], np_dim_of(bins), x->shape.dims[2], np_dim_of(2)}};
    return np_emit(b, NP_FFT, x->type, &shape, &x, 1, &details, sizeof details);
}

np_value *np_fft(np_builder *b, np_value *x, int axis, np_fft_details details, int64_t bins)
{
    if (details.length > LONGEST_SIGNAL) {
        np_fail(b, NEAP_ERROR_LIMIT, "the length is %lld, past the limit of 2^31",
                (long long)details.length);
    }
    const int last = x->shape.rank - 1;
    np_shape signal = {4,
                       {np_shape_span(b, &x->shape, 0, axis), x->shape.dims[axis],
                        np_shape_span(b, &x->shape, axis + 1, last), x->shape.dims[last]}};
    np_shape result = x->shape;
    result.dims[axis] = np_dim_of(bins);
    result.dims[last] = np_dim_of(2);
    return np_reshape(b, transform(b, np_reshape(b, x, &signal), details, bins), &result);
}

/* A bin and its mirror image, which is left out, add the same to the real part. The first bin has
 * no image, and nor has the last of an even length. */
np_value *np_real_inverse(np_builder *b, np_value *x, int axis, int64_t length)
{
    const int last = x->shape.rank - 1;
    x = fit_axis(b, x, axis, length / 2 + 1);
    np_value *bin = np_coordinate(b, NEAP_I64, &x->shape, axis);
    np_value *mirrored = np_binary(b, NK_AND, np_binary(b, NK_NE, bin, np_integer(b, 0)),
                                   np_binary(b, NK_LT, bin, np_integer(b, length - length / 2)));
    x = np_where(b, mirrored, np_add(b, x, x), x);
    np_value *signal = np_fft(b, x, axis, (np_fft_details){length, true}, length);
    return np_slice(b, signal, last, np_dim_of(0), np_dim_of(1), 1);
}
