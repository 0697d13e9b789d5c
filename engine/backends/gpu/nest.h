/* A loop nest as part of a kernel. The coordinate of loop n is called cn. */
#ifndef NP_BACKENDS_GPU_NEST_H
#define NP_BACKENDS_GPU_NEST_H

#include "backends/gpu/kernel.h"

/* Says where an element of a buffer is, as np_kernel_address() does. */
typedef const char *np_locator(np_kernel *k, np_buffer *buffer, neap_type type, const char *at,
                               bool writes, int tag);

typedef struct np_nest_text {
    np_kernel *k;
    const np_loop_nest *nest;
    int first, last; /* the loops that count */

    /* For each stream: an address, the position of a counter, or the start of a table. */
    const char **places;
} np_nest_text;

np_nest_text np_nest_begin(np_kernel *k, const np_loop_nest *nest);

/* Declares the coordinates from a row-major ordinal. Those of loops with `steps[loop]` above 1 are
 * multiples of that. Returns the number of ordinals. */
int64_t np_nest_coordinates(const np_nest_text *t, const char *ordinal, const int *steps);

/* The place of a stream at the coordinates. With `in_place` it may share memory with another. */
const char *np_nest_place(const np_nest_text *t, int stream, np_locator *locate, bool in_place);

/* The statements of one iteration, on `places`. It reports no fault unless `is_live` holds. */
void np_nest_program(const np_nest_text *t, const char *is_live);

#endif
