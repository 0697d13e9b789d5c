#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_resampling {
    int unused;
} NK_PER_ISA(nk_resampling) = {0};
