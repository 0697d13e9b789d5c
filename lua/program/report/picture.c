/* A small copy of an output that looks like an image. */
#include "preview.h"

#include <math.h>

enum { LONGEST_SIDE = 512, SHORTEST_SIDE = 16, MOST_TAPS = 4, MOST_PNG_PIXELS = 128 * 128 };

typedef struct picture {
    const neap_tensor *tensor;
    int64_t height, width, channels;
    int64_t pixel_step, channel_step; /* in elements */
    double black, white;
} picture;

/* [H, W], [H, W, C] or [C, H, W], after any batch axis of one. */
static bool find_axes(picture *self)
{
    const neap_spec *spec = neap_tensor_spec(self->tensor);
    int skipped = spec->rank == 4 && spec->shape[0] == 1;
    int rank = spec->rank - skipped;
    const int64_t *shape = spec->shape + skipped;
    if (rank == 2 || (rank == 3 && shape[2] <= 4)) {
        int64_t channels = rank == 2 ? 1 : shape[2];
        *self = (picture){self->tensor, shape[0], shape[1], channels, channels, 1};
    } else if (rank == 3 && (shape[0] == 1 || shape[0] == 3)) {
        *self = (picture){self->tensor, shape[1], shape[2], shape[0], 1, shape[1] * shape[2]};
    }
    bool is_pixels = rank == 3 && (spec->type == NEAP_U8 || spec->type == NEAP_U16);
    return self->channels > 0 &&
           least(self->height, self->width) >= (is_pixels ? 1 : SHORTEST_SIDE);
}

static void find_range(picture *self)
{
    neap_type type = neap_tensor_spec(self->tensor)->type;
    self->white = type == NEAP_U8 ? UINT8_MAX : type == NEAP_U16 ? UINT16_MAX : 1;
    for (int64_t i = self->white == 1 ? neap_tensor_count(self->tensor) : 0; i-- > 0;) {
        double value = neap_tensor_get_float(self->tensor, i);
        self->black = isfinite(value) ? fmin(self->black, value) : self->black;
        self->white = isfinite(value) ? fmax(self->white, value) : self->white;
    }
}

/* The mean of a few samples from the area under one element of the small copy. */
static unsigned char shade(const picture *self, const int64_t *small, int64_t position)
{
    int64_t channel = position % small[2];
    int64_t x = position / small[2] % small[1];
    int64_t y = position / small[2] / small[1];
    int64_t taps = least(MOST_TAPS, (self->width + small[1] - 1) / small[1]);
    double sum = 0;
    for (int64_t tap = 0; tap < taps * taps; tap++) {
        int64_t row = (y * taps + tap / taps) * self->height / (small[0] * taps);
        int64_t column = (x * taps + tap % taps) * self->width / (small[1] * taps);
        sum += neap_tensor_get_float(self->tensor, (row * self->width + column) * self->pixel_step +
                                                       channel * self->channel_step);
    }
    double level = (sum / (double)(taps * taps) - self->black) / (self->white - self->black);
    return (unsigned char)lround(fmin(fmax(level, 0), 1) * UINT8_MAX);
}

bool print_picture(neap_context *context, const neap_tensor *tensor, json *out)
{
    picture self = {tensor};
    if (!find_axes(&self)) {
        return false;
    }
    double scale = fmin(1, LONGEST_SIDE / fmax((double)self.height, (double)self.width));
    neap_spec spec = {NEAP_U8,
                      3,
                      {(int64_t)ceil((double)self.height * scale),
                       (int64_t)ceil((double)self.width * scale), self.channels}};
    neap_tensor *small = NULL;
    if (neap_tensor_create(context, &spec, &small, NULL) != NEAP_OK) {
        return false;
    }
    find_range(&self);
    unsigned char *shades = neap_tensor_edit(small);
    for (int64_t i = neap_tensor_count(small); i-- > 0;) {
        shades[i] = shade(&self, spec.shape, i);
    }
    json_number(out, "black", self.black);
    json_number(out, "white", self.white);
    bool as_png = self.channels % 2 == 0 || spec.shape[0] * spec.shape[1] <= MOST_PNG_PIXELS;
    neap_media_options options = {sizeof options, .quality = 85};
    print_media(context, small, as_png ? "image/png" : "image/jpeg", &options, out);
    neap_tensor_release(small);
    return true;
}
