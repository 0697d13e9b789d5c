/* libneap-media: image files. Any thread may call these. */
#ifndef NEAP_MEDIA_H
#define NEAP_MEDIA_H

#include <neap/neap.h>

typedef struct neap_media_facts {
    size_t size;        /* set by the caller */
    const char *format; /* "png", "jpeg" or "npy" */
} neap_media_facts;

typedef struct neap_media_options {
    size_t size;
    int quality; /* of a JPEG, 1 to 100; 92 */
} neap_media_options;

/* Reads PNG, JPEG or .npy, told apart by their contents. An image comes upright, as [H, W, C] of
 * u8 or u16. `facts` may be NULL. */
NEAP_API neap_status neap_media_read(neap_context *context, const char *path, neap_tensor **tensor,
                                     neap_media_facts *facts, neap_error *error);

/* Writes the format that the extension names. The file is complete or untouched. */
NEAP_API neap_status neap_media_write(neap_context *context, const char *path,
                                      const neap_tensor *tensor, const neap_media_options *options,
                                      neap_error *error);

/* Whether neap_media_write() takes a tensor like this for this path, without writing anything. */
NEAP_API neap_status neap_media_check(const char *path, const neap_spec *spec, neap_error *error);

#endif
