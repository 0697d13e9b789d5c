#include "kernels/kernels.h"

/* PLACEHOLDER */
const struct nk_stencil {
    int unused;
} NK_PER_ISA(nk_stencil) = {0};
