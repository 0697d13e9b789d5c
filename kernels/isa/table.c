#include "kernels/kernels.h"

#define DECLARE(family) extern const struct nk_##family NK_PER_ISA(nk_##family);
NK_FAMILIES(DECLARE)

#define POINT(family) .family = &NK_PER_ISA(nk_##family),
const nk_kernels NK_PER_ISA(nk_kernels) = {NK_FAMILIES(POINT)};
