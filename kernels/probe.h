/* Loops that do nothing but arithmetic, or nothing but move memory, to measure a machine by. */
#ifndef NK_PROBE_H
#define NK_PROBE_H

#include <stdint.h>

/* Counts of floats are multiples of this. */
#define NK_PROBE_BLOCK 128

typedef struct nk_probe {
    int operations_per_round;

    /* These two return a sum, so that their work cannot be left out. */
    float (*multiply)(int64_t rounds, float factor);
    float (*read)(const float *from, int64_t count);
    void (*add)(float *to, const float *from, int64_t count);
} nk_probe;

#endif
