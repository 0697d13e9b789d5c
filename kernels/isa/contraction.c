#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_contraction {
    int unused;
} NK_PER_ISA(nk_contraction) = {0};
