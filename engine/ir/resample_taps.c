/* The filters, and the elements and weights that they give each element of the result. */
#include "ir/resample.h"
#include "kernels/scalar_maths.h"
#include <math.h>
#include <string.h>

#define LANCZOS_LOBES 3
#define TAPS_PER_TIME_CHECK 64

/* An axis with its sizes, and with its scale filled in. */
typedef struct mapping {
    np_resample_axis how;
    double size, new_size;
} mapping;

static mapping map_axis(const np_resample_axis *axis, int64_t size, int64_t new_size)
{
    mapping m = {*axis, (double)size, (double)new_size};
    if (axis->unscaled == 0) {
        m.how.scaled = m.new_size;
        m.how.unscaled = m.size;
    }
    return m;
}

static double unscale(const mapping *m, double position)
{
    double exact = position * m->how.unscaled / m->how.scaled;
    /* A model's scale of 1/3 is an f32, and only a quotient in f32 lands on the ties that it means.
     */
    bool snaps = m->how.filter == NP_RESAMPLE_NEAREST && m->how.unscaled == 1 && exact < 0x1p22;
    return snaps ? (float)exact : exact;
}

static double position_of(const mapping *m, double index)
{
    const np_resample_axis *how = &m->how;
    double last = m->size - 1;
    double uncut_size = how->unscaled == 1 ? how->scaled * m->size : m->new_size;
    switch ((np_alignment)how->alignment) {
    case NP_HALF_PIXEL_SYMMETRIC:
        return (m->size - m->new_size * how->unscaled / how->scaled) / 2 + unscale(m, index + 0.5) -
               0.5;
    case NP_PYTORCH_HALF_PIXEL:
        return m->new_size > 1 ? unscale(m, index + 0.5) - 0.5 : 0;
    case NP_ALIGN_CORNERS:
        return m->new_size > 1 ? index * last / (uncut_size - 1) : 0;
    case NP_ASYMMETRIC:
        return unscale(m, index);
    case NP_TF_HALF_PIXEL_FOR_NN:
        return unscale(m, index + 0.5);
    case NP_TF_CROP_AND_RESIZE:
        if (m->new_size == 1) {
            return (how->crop_start + how->crop_end) / 2 * last;
        }
        if (index == m->new_size - 1) { /* so that rounding cannot push an end of 1 outside */
            return how->crop_end * last;
        }
        return how->crop_start * last +
               index * (how->crop_end - how->crop_start) * last / (m->new_size - 1);
    default:
        return unscale(m, index + 0.5) - 0.5;
    }
}

double np_resample_position(const np_resample_axis *axis, int64_t size, int64_t new_size,
                            int64_t index)
{
    mapping m = map_axis(axis, size, new_size);
    return position_of(&m, (double)index);
}

static double within(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

int64_t np_resample_nearest(const np_resample_axis *axis, int64_t size, int64_t new_size,
                            int64_t index)
{
    if (axis->filter == NP_RESAMPLE_KEEP) {
        return index;
    }
    double position = np_resample_position(axis, size, new_size, index);
    double below = floor(position);
    double past = position - below;
    const bool goes_up[] = {[NP_PREFER_FLOOR] = past > 0.5,
                            [NP_PREFER_CEIL] = past >= 0.5,
                            [NP_ALWAYS_FLOOR] = false,
                            [NP_ALWAYS_CEIL] = past > 0};
    return np_least((int64_t)within(below + goes_up[axis->nearest_rule], 0, (double)size),
                    size - 1);
}

static double sinc(double x)
{
    if (x == floor(x)) {
        return x == 0;
    }
    return nk_sin(NK_PI * x) / (NK_PI * x);
}

static double filter_weight(const np_resample_axis *how, double offset)
{
    double d = fabs(offset);
    double a = how->cubic_a;
    switch ((np_resample_filter)how->filter) {
    case NP_RESAMPLE_BOX:
        return offset > -0.5 && offset <= 0.5;
    case NP_RESAMPLE_LINEAR:
        return d < 1 ? 1 - d : 0;
    case NP_RESAMPLE_CUBIC:
        if (d < 1) {
            return (d - 1) * (((a + 2) * d - 1) * d - 1);
        }
        return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
    default:
        return d < LANCZOS_LOBES ? sinc(d) * sinc(d / LANCZOS_LOBES) : 0;
    }
}

static double stretch_of(const mapping *m)
{
    return m->how.antialias ? fmax(m->how.unscaled / m->how.scaled, 1) : 1;
}

static double radius_of(const mapping *m)
{
    static const double radii[] = {[NP_RESAMPLE_BOX] = 0.5,
                                   [NP_RESAMPLE_LINEAR] = 1,
                                   [NP_RESAMPLE_CUBIC] = 2,
                                   [NP_RESAMPLE_LANCZOS] = LANCZOS_LOBES};
    return radii[m->how.filter] * stretch_of(m);
}

/* A weight of 0 would still let a NaN through. */
static void trim(nk_window *window, double *weights)
{
    while (window->count > 1 && weights[window->count - 1] == 0) {
        window->count--;
    }
    int64_t zeros = 0;
    while (zeros < window->count - 1 && weights[zeros] == 0) {
        zeros++;
    }
    window->first += zeros;
    window->count -= zeros;
    memmove(weights, weights + zeros, (size_t)window->count * sizeof *weights);
}

static nk_window weigh(np_trap *trap, const mapping *m, int64_t index, double *weights)
{
    const double centre = within(position_of(m, (double)index), -1, m->size);
    const double radius = radius_of(m), stretch = stretch_of(m);
    const int64_t low = (int64_t)floor(centre - radius), high = (int64_t)ceil(centre + radius);
    const int64_t last = (int64_t)m->size - 1;
    nk_window window = {.first = np_least(np_most(low, 0), last)};
    window.count = np_least(np_most(high, 0), last) - window.first + 1;
    memset(weights, 0, (size_t)window.count * sizeof *weights);
    double total = 0;
    for (int64_t tap = low; tap <= high; tap++) {
        if ((tap - low) % TAPS_PER_TIME_CHECK == 0) {
            np_check_time(trap);
        }
        int64_t source = np_least(np_most(tap, 0), last);
        if (source == tap || !m->how.exclude_outside) {
            double weight = filter_weight(&m->how, ((double)tap - centre) / stretch);
            weights[source - window.first] += weight;
            total += weight;
        }
    }
    for (int64_t i = 0; i < window.count && total != 0; i++) {
        weights[i] /= total;
    }
    trim(&window, weights);
    return window;
}

nk_taps np_resample_taps(np_region *region, const np_resample_axis *axis, int64_t size,
                         int64_t new_size, neap_type type)
{
    const mapping m = map_axis(axis, size, new_size);
    const bool picks = axis->filter <= NP_RESAMPLE_NEAREST;
    const int64_t room = picks ? 1 : (int64_t)fmin(2 * radius_of(&m) + 4, m.size);
    const size_t bytes = neap_type_size(type);
    nk_window *windows = NP_NEW(region, nk_window, new_size);
    char *table = np_region_allocate(region, (size_t)new_size, (size_t)room * bytes);
    double *weights = NP_NEW(region, double, room);
    weights[0] = 1;
    int64_t widest = 1;
    int64_t used = 0;
    for (int64_t i = 0; i < new_size; i++) {
        windows[i] = picks ? (nk_window){np_resample_nearest(axis, size, new_size, i), 1}
                           : weigh(region->trap, &m, i, weights);
        windows[i].weights = used;
        widest = np_most(widest, windows[i].count);
        for (int64_t tap = 0; tap < windows[i].count; tap++) {
            np_element_set_float(table + (size_t)used++ * bytes, type, weights[tap]);
        }
    }
    return (nk_taps){windows, table, widest};
}
