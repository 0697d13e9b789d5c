/* Tames packed weights, and lists their excess, as kernels/integer.h describes. */
#ifndef NP_BACKENDS_CPU_INTEGER_TAMING_H
#define NP_BACKENDS_CPU_INTEGER_TAMING_H

#include "kernels/integer.h"

/* The lists so far. Without memory, they are only measured. */
typedef struct np_excess_writer {
    uint8_t *lists;
    int64_t *starts;
    int64_t bytes, count;
} np_excess_writer;

void np_tame_panel(np_excess_writer *writer, int8_t *panel, int64_t columns, int64_t quads);

#endif
