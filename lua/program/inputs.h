/* Reading the files of -i. */
#ifndef PROGRAM_INPUTS_H
#define PROGRAM_INPUTS_H

#include "batch.h"

/* Reads an image, a sound, a .npy file, or the tensor of a .safetensors file that is meant for
 * `port`. The rate of anything but sound is 0. */
bool read_tensor(neap_context *context, const char *path, const neap_port *port,
                 neap_tensor **tensor, int *rate, neap_error *error);

/* The spec, for no frames, in which `port` takes this sound. */
bool fit_sound(const char *path, int channels, const neap_port *port, neap_spec *spec,
               neap_error *error);

/* Reads the inputs that are the same for the whole batch; or those of one of its files. */
bool read_fixed_inputs(session *self, const batch *files, neap_error *error);
bool read_varying_inputs(session *self, const batch *files, size_t index, neap_error *error);

/* Reads all that was given. Of a batch, it takes the first file. */
bool read_first_inputs(session *self, neap_error *error);

/* These fail if the input, or any input, has no tensor. */
bool require_input(const session *self, size_t input, neap_error *error);
bool require_inputs(const session *self, neap_error *error);

#endif
