#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_transpose {
    int unused;
} NK_PER_ISA(nk_transpose) = {0};
