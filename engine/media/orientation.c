/* Cameras store pixels as the sensor lay, and say in EXIF how to turn them. */
#include "image.h"

#include "bytes.h"
#include <string.h>

enum { TIFF_HEADER_BYTES = 8, ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, TYPE_LONG = 4, TILE = 64 };

int np_exif_orientation(const unsigned char *exif, size_t bytes)
{
    if (bytes < TIFF_HEADER_BYTES) {
        return 0;
    }
    bool big = exif[0] == 'M';
    size_t at = np_number_at(exif + 4, 4, big);
    if (memcmp(exif, big ? "MM\0*" : "II*\0", 4) != 0 || at > bytes - 2) {
        return 0;
    }
    uint32_t entries = np_number_at(exif + at, 2, big);
    for (at += 2; entries > 0 && bytes - at >= ENTRY_BYTES; entries--, at += ENTRY_BYTES) {
        if (np_number_at(exif + at, 2, big) == ORIENTATION_TAG) {
            int width = np_number_at(exif + at + 2, 2, big) == TYPE_LONG ? 4 : 2;
            uint32_t value = np_number_at(exif + at + 8, width, big);
            return value <= 8 ? (int)value : 0;
        }
    }
    return 0;
}

/* The stored pixels, as seen upright. */
typedef struct view {
    const unsigned char *first;
    int64_t down, across; /* bytes */
} view;

/* Tiles keep a quarter turn within the cache. */
static void copy_view(unsigned char *out, view in, const neap_spec *spec, size_t pixel)
{
    int64_t height = spec->shape[0];
    int64_t width = spec->shape[1];
    for (int64_t left = 0; left < width; left += TILE) {
        int64_t right = width - left < TILE ? width : left + TILE;
        for (int64_t y = 0; y < height; y++) {
            for (int64_t x = left; x < right; x++) {
                memcpy(out + (size_t)(y * width + x) * pixel,
                       in.first + y * in.down + x * in.across, pixel);
            }
        }
    }
}

void np_image_turn_upright(np_image *image)
{
    static const struct {
        bool from_bottom, from_right, transposed;
    } turns[] = {
        [2] = {false, true, false}, [3] = {true, true, false}, [4] = {true, false, false},
        [5] = {false, false, true}, [6] = {true, false, true}, [7] = {true, true, true},
        [8] = {false, true, true},
    };
    if (image->orientation < 2) {
        return;
    }
    neap_tensor *stored = image->tensor;
    const int64_t *shape = neap_tensor_spec(stored)->shape;
    const int64_t *strides = neap_tensor_strides(stored);
    view in = {neap_tensor_data(stored), strides[0], strides[1]};
    if (turns[image->orientation].from_bottom) {
        in.first += (shape[0] - 1) * in.down;
        in.down = -in.down;
    }
    if (turns[image->orientation].from_right) {
        in.first += (shape[1] - 1) * in.across;
        in.across = -in.across;
    }
    if (turns[image->orientation].transposed) {
        in = (view){in.first, in.across, in.down};
        image->spec.shape[0] = shape[1];
        image->spec.shape[1] = shape[0];
    }
    image->tensor = NULL;
    unsigned char *out = np_image_create(image);
    if (out) {
        copy_view(out, in, &image->spec, (size_t)strides[1]);
    }
    neap_tensor_release(stored);
}
