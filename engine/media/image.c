#include "image.h"

#include "deadline.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void np_image_free(np_image *image)
{
    neap_free(image->file);
    neap_free(image->scratch);
    neap_tensor_release(image->tensor);
}

void np_image_fail(np_image *image, neap_status code, const char *format, ...)
{
    if (image->status != NEAP_OK) {
        return;
    }
    char text[1024];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    image->status = neap_error_set(image->error, code, &(neap_site){image->path}, "%s", text);
}

bool np_image_check(np_image *image, neap_status status)
{
    if (status != NEAP_OK) {
        np_image_fail(image, status, "%s", image->error ? image->error->message : "");
    }
    return status == NEAP_OK;
}

bool np_image_has_time(np_image *image)
{
    if (image->status == NEAP_OK) {
        image->status = np_media_check_time(image->deadline, image->path, image->error);
    }
    return image->status == NEAP_OK;
}

bool np_image_measure(np_image *image, neap_type type, uint32_t height, uint32_t width,
                      int channels)
{
    size_t limit = neap_context_describe(image->context)->limits->image_pixels;
    if ((uint64_t)height * width > limit) {
        np_image_fail(image, NEAP_ERROR_LIMIT,
                      "the image has %" PRIu32 " x %" PRIu32
                      " pixels, above the limit of %zu (image_pixels)",
                      width, height, limit);
        return false;
    }
    image->spec = (neap_spec){type, 3, {height, width, channels}};
    return true;
}

size_t np_image_row_bytes(const np_image *image)
{
    return (size_t)(image->spec.shape[1] * image->spec.shape[2]) * neap_type_size(image->spec.type);
}

unsigned char *np_image_create(np_image *image)
{
    neap_status status =
        neap_tensor_create(image->context, &image->spec, &image->tensor, image->error);
    return np_image_check(image, status) ? neap_tensor_edit(image->tensor) : NULL;
}

bool np_image_reserve(np_image *image, size_t bytes)
{
    if (bytes <= image->file_capacity - image->file_bytes) {
        return true;
    }
    size_t capacity = 2 * image->file_capacity + bytes;
    void *larger = NULL;
    if (!np_image_check(image, neap_allocate(image->context, capacity, &larger, image->error))) {
        return false;
    }
    if (image->file) {
        memcpy(larger, image->file, image->file_bytes);
        neap_free(image->file);
    }
    image->file = larger;
    image->file_capacity = capacity;
    return true;
}
