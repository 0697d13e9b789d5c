/* The kernels of one instruction set. The sources in kernels/isa are compiled once for each, with
 * NK_ISA defined as its name. Each family's own header declares its table. */
#ifndef NK_KERNELS_H
#define NK_KERNELS_H

typedef enum nk_isa { NK_ISA_SCALAR, NK_ISA_AVX2, NK_ISA_AVX512, NK_ISA_NEON, NK_ISA_COUNT } nk_isa;

#define NK_FAMILIES(X) \
    X(elementwise)     \
    X(maths)           \
    X(reduction)       \
    X(stencil)         \
    X(transpose)       \
    X(audio)           \
    X(contraction)     \
    X(integer)         \
    X(recurrence)      \
    X(resampling)      \
    X(probe)

typedef struct nk_kernels {
#define NK_FIELD(family) const struct nk_##family *family;
    NK_FAMILIES(NK_FIELD)
#undef NK_FIELD
} nk_kernels;

/* NK_PER_ISA(nk_stencil) is nk_stencil_avx2 while compiling for AVX2. */
#define NK_PER_ISA(name) NK_JOIN(name, NK_ISA)
#define NK_JOIN(name, isa) NK_JOIN_EXPANDED(name, isa)
#define NK_JOIN_EXPANDED(name, isa) name##_##isa

const char *nk_isa_name(nk_isa isa);

/* NULL if this build lacks it. Whether the machine can run it is the caller's to know. */
const nk_kernels *nk_kernels_for(nk_isa isa);

/* The same for the integer kernels that use the set's optional dot product of bytes, such as VNNI.
 */
const struct nk_integer *nk_dot_product_kernels_for(nk_isa isa);

#endif
