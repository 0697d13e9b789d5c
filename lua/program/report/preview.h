/* What the page shows of an output. Each function adds members to its object. */
#ifndef PROGRAM_PREVIEW_H
#define PROGRAM_PREVIEW_H

#include "session.h"

/* Returns false, and adds nothing, if the tensor does not look like an image. */
bool print_picture(neap_context *context, const neap_tensor *tensor, json *out);

/* Adds "url", which holds the tensor as a file of `kind`, such as "image/png". It adds nothing
 * where the build lacks that format. */
void print_media(neap_context *context, const neap_tensor *tensor, const char *kind,
                 const neap_media_options *options, json *out);

#endif
