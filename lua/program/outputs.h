/* Writing the files of -o, and printing the other outputs. */
#ifndef PROGRAM_OUTPUTS_H
#define PROGRAM_OUTPUTS_H

#include "batch.h"

/* Checks all that can be known before a run: extensions, folders outside a batch, and that no file
 * would be written twice. */
bool check_outputs(const session *self, const batch *files, neap_error *error);

/* The rate and encoding for a sound file. */
bool choose_sound_options(const session *self, const char *path, neap_media_options *options,
                          neap_error *error);

/* Writes all the outputs of one run, or leaves every file as it was. A batch creates folders. */
bool write_outputs(const session *self, const batch *files, size_t index, neap_error *error);

/* Prints those that have no file, or all as the member "outputs" if `out` is not NULL. */
void print_outputs(const session *self, const batch *files, size_t index, json *out);

#endif
