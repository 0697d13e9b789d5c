#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_reduction {
    int unused;
} NK_PER_ISA(nk_reduction) = {0};
