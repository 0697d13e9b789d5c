/* Which inputs --block cuts along their first axis. The others go whole into each run. */
#ifndef PROGRAM_CUTTING_H
#define PROGRAM_CUTTING_H

#include "session.h"

/* The first input that is given a sound file, or else the first input. */
size_t leading_input(const session *self);

/* The leading input is cut, and so are those that declare their first axis as it does. */
bool is_cut(const session *self, size_t input);

/* Whether an -i is read block by block, and so never whole. */
bool is_streamed(const session *self, const binding *given);

/* Of an input or output: whether the graph gives its first axis a number. */
bool has_fixed_length(const neap_port *port);

/* Of one position along the first axis. */
size_t frame_bytes(const neap_spec *spec);

/* After a run on these inputs, says so if a sound output differs from them in length. */
void warn_of_resampling(const session *self, neap_tensor *const *inputs);

#endif
