#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_maths {
    int unused;
} NK_PER_ISA(nk_maths) = {0};
