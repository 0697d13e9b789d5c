#include "kernels/kernels.h"

#include "kernels/integer.h"
#include <stddef.h>

extern const nk_kernels nk_kernels_scalar, nk_kernels_avx2, nk_kernels_avx512, nk_kernels_neon;
extern const nk_integer nk_integer_avx512_vnni, nk_integer_neon_dot;

const char *nk_isa_name(nk_isa isa)
{
    static const char *const names[NK_ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
    return names[isa];
}

const nk_kernels *nk_kernels_for(nk_isa isa)
{
    static const nk_kernels *const built[NK_ISA_COUNT] = {
        [NK_ISA_SCALAR] = &nk_kernels_scalar,
#ifdef __x86_64__
        [NK_ISA_AVX2] = &nk_kernels_avx2,
#endif
#ifdef NK_HAS_AVX512
        [NK_ISA_AVX512] = &nk_kernels_avx512,
#endif
#ifdef __aarch64__
        [NK_ISA_NEON] = &nk_kernels_neon,
#endif
    };
    return built[isa];
}

const nk_integer *nk_dot_product_kernels_for(nk_isa isa)
{
    static const nk_integer *const built[NK_ISA_COUNT] = {
        [NK_ISA_SCALAR] = NULL,
#ifdef NK_HAS_AVX512
        [NK_ISA_AVX512] = &nk_integer_avx512_vnni,
#endif
#ifdef __aarch64__
        [NK_ISA_NEON] = &nk_integer_neon_dot,
#endif
    };
    return built[isa];
}
