#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_elementwise {
    int unused;
} NK_PER_ISA(nk_elementwise) = {0};
