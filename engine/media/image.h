/* One image on its way between a file and a tensor, and the codecs that take it there. */
#ifndef NP_MEDIA_IMAGE_H
#define NP_MEDIA_IMAGE_H

#include <neap/media.h>

/* A codec leaves all that it allocates here, for np_image_free(), so it may jump out at any time.
 */
typedef struct np_image {
    neap_context *context;
    const char *path;
    neap_error *error;
    neap_status status; /* of the first failure */
    double deadline;    /* of decoding; see deadline.h */

    unsigned char *file; /* read whole, or growing */
    size_t file_bytes;
    size_t file_capacity;

    neap_spec spec;              /* [H, W, C] */
    const unsigned char *pixels; /* to be encoded; contiguous */
    int quality;

    neap_tensor *tensor; /* decoded */
    int orientation;     /* as in EXIF; 0 without one */
    void *scratch;
} np_image;

void np_image_free(np_image *image);

/* Records a failure, unless there is one already. Those below return false or NULL after one. */
void np_image_fail(np_image *image, neap_status code, const char *format, ...) NEAP_PRINTF(3, 4);

/* For a call that was given the image's error. */
bool np_image_check(np_image *image, neap_status status);

bool np_image_has_time(np_image *image);

/* Sets the spec, if the context's limit on pixels allows it. */
bool np_image_measure(np_image *image, neap_type type, uint32_t height, uint32_t width,
                      int channels);
size_t np_image_row_bytes(const np_image *image);

/* Makes the tensor, and returns its memory. */
unsigned char *np_image_create(np_image *image);

/* Makes room for `bytes` more in the file. */
bool np_image_reserve(np_image *image, size_t bytes);

/* The orientation, 1 to 8, in EXIF data that begins at its TIFF header, or 0 if none is found. */
int np_exif_orientation(const unsigned char *exif, size_t bytes);

/* Replaces the tensor with an upright one. */
void np_image_turn_upright(np_image *image);

void np_png_decode(np_image *image);
void np_png_encode(np_image *image);
void np_jpeg_decode(np_image *image);
void np_jpeg_encode(np_image *image);

#endif
