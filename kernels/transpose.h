#ifndef NK_TRANSPOSE_H
#define NK_TRANSPOSE_H

#include <stdint.h>

/* to[r * to_pitch + c] = from[c * from_pitch + r] for every row r and column c. The pitches count
 * elements, and may be negative. */
typedef void (*nk_transpose_block)(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                                   int64_t rows, int64_t columns);

typedef struct nk_transpose {
    nk_transpose_block block[4]; /* for elements of 1, 2, 4 and 8 bytes */
} nk_transpose;

#endif
