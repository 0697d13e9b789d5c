/* Each instruction as the intrinsic that Intel's manual gives for it. */
#include "semantics.h"

#define IS(mnemonic, statement)     \
    case ZYDIS_MNEMONIC_##mnemonic: \
        statement;                  \
        return true
#define PS(mnemonic, name) IS(mnemonic, r->ps = _mm512_##name##_ps(a.ps, b.ps))
#define SI(mnemonic, name) IS(mnemonic, r->si = _mm512_##name(a.si, b.si))
#define FUSED(mnemonic, name)                                          \
    IS(mnemonic##132PS, r->ps = _mm512_##name##_ps(d.ps, b.ps, a.ps)); \
    IS(mnemonic##213PS, r->ps = _mm512_##name##_ps(a.ps, d.ps, b.ps)); \
    IS(mnemonic##231PS, r->ps = _mm512_##name##_ps(a.ps, b.ps, d.ps))
#define WHEN(value, statement) \
    case value:                \
        statement;             \
        return true

static bool round_to_whole(int mode, shim_vector a, shim_vector *r)
{
    switch (mode) {
        WHEN(8, r->ps = _mm512_roundscale_ps(a.ps, 8));
        WHEN(9, r->ps = _mm512_roundscale_ps(a.ps, 9));
        WHEN(10, r->ps = _mm512_roundscale_ps(a.ps, 10));
        WHEN(11, r->ps = _mm512_roundscale_ps(a.ps, 11));
    default:
        return false;
    }
}

static uint16_t no_common_bits(shim_vector a, shim_vector b)
{
    return _mm512_cmpeq_epi32_mask(_mm512_and_si512(a.si, b.si), _mm512_set1_epi32(0));
}

static bool compare(int predicate, shim_vector a, shim_vector b, shim_vector *r)
{
    switch (predicate) {
        WHEN(_CMP_EQ_OQ, r->u16[0] = _mm512_cmp_ps_mask(a.ps, b.ps, _CMP_EQ_OQ));
        WHEN(_CMP_NEQ_UQ, r->u16[0] = _mm512_cmp_ps_mask(a.ps, b.ps, _CMP_NEQ_UQ));
        WHEN(_CMP_LT_OQ, r->u16[0] = _mm512_cmp_ps_mask(a.ps, b.ps, _CMP_LT_OQ));
        WHEN(_CMP_LE_OQ, r->u16[0] = _mm512_cmp_ps_mask(a.ps, b.ps, _CMP_LE_OQ));
    default:
        return false;
    }
}

/* Bit number 4 d + 2 a + b of the table. */
static void look_up_bits(const evex_operands *x, shim_vector *r)
{
    for (int row = 0; row < 8; row++) {
        for (int i = 0; i < 16 && (x->immediate >> row & 1); i++) {
            r->i32[i] |= (row & 4 ? x->d.i32[i] : ~x->d.i32[i]) &
                         (row & 2 ? x->a.i32[i] : ~x->a.i32[i]) &
                         (row & 1 ? x->b.i32[i] : ~x->b.i32[i]);
        }
    }
}

static void insert(const evex_operands *x, int size, int of, shim_vector *r)
{
    *r = x->a;
    memcpy(r->u8 + x->immediate * size % of, &x->b, (size_t)size);
}

static void extract(const evex_operands *x, int size, int of, shim_vector *r)
{
    memcpy(r, x->a.u8 + x->immediate * size % of, (size_t)size);
}

static void to_doubles(shim_vector a, shim_vector *r)
{
    for (int i = 0; i < 2; i++) {
        r->half_ps[i] = _mm256_castpd_ps(_mm256_cvtepi32_pd(a.quarters[i]));
    }
}

static void from_doubles(shim_vector a, shim_vector *r)
{
    for (int i = 0; i < 2; i++) {
        r->quarters[i] = _mm256_cvttpd_epi32(_mm256_castps_pd(a.half_ps[i]));
    }
}

static bool move(ZydisMnemonic mnemonic, const evex_operands *x, shim_vector *r)
{
    const shim_vector a = x->a;
    const shim_vector b = x->b;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_VMOVQ:
        IS(VMOVD, *r = a);
        IS(VPBROADCASTB, r->si = _mm512_set1_epi8(a.i8[0]));
        IS(VPBROADCASTW, r->si = _mm512_set1_epi16(a.i16[0]));
        IS(VPBROADCASTD, r->si = _mm512_set1_epi32(a.i32[0]));
        IS(VPINSRB, insert(x, 1, 16, r));
        IS(VPINSRW, insert(x, 2, 16, r));
        IS(VPINSRD, insert(x, 4, 16, r));
        IS(VINSERTI32X4, insert(x, 16, 64, r));
        IS(VINSERTI32X8, insert(x, 32, 64, r));
        IS(VPEXTRB, extract(x, 1, 16, r));
        IS(VPEXTRW, extract(x, 2, 16, r));
        IS(VPEXTRD, extract(x, 4, 16, r));
        IS(VEXTRACTI32X4, extract(x, 16, 64, r));
        IS(VEXTRACTI32X8, extract(x, 32, 64, r));
        SI(VPSHUFB, shuffle_epi8);
        SI(VPERMD, permutexvar_epi32);
        IS(VPERMT2D, r->si = _mm512_permutex2var_epi32(x->d.si, a.si, b.si));
        IS(VBLENDMPS, r->ps = _mm512_mask_blend_ps(x->mask, a.ps, b.ps));
        IS(VPMOVM2D, r->si = _mm512_movm_epi32(a.u16[0]));
        IS(VPMOVD2M, r->u16[0] = _mm512_movepi32_mask(a.si));
        IS(KXNORW, r->u16[0] = (uint16_t) ~(a.u16[0] ^ b.u16[0]));
    default:
        return false;
    }
}

static bool convert(ZydisMnemonic mnemonic, const evex_operands *x, shim_vector *r)
{
    const shim_vector a = x->a;
    const shim_vector b = x->b;
    switch (mnemonic) {
        IS(VPMOVZXBD, r->si = _mm512_cvtepu8_epi32(a.quarters[0]));
        IS(VPMOVSXBD, r->si = _mm512_cvtepi8_epi32(a.quarters[0]));
        IS(VPMOVZXWD, r->si = _mm512_cvtepu16_epi32(a.half_si[0]));
        IS(VPMOVSXWD, r->si = _mm512_cvtepi16_epi32(a.half_si[0]));
        IS(VCVTPH2PS, r->ps = _mm512_cvtph_ps(a.half_si[0]));
        IS(VCVTDQ2PS, r->ps = _mm512_cvtepi32_ps(a.si));
        IS(VCVTPS2DQ, r->si = _mm512_cvtps_epi32(a.ps));
        IS(VCVTTPS2DQ, r->si = _mm512_cvttps_epi32(a.ps));
        IS(VCVTDQ2PD, to_doubles(a, r));
        IS(VCVTTPD2DQ, from_doubles(a, r));
        SI(VPACKSSDW, packs_epi32);
        SI(VPACKUSDW, packus_epi32);
        SI(VPACKSSWB, packs_epi16);
        SI(VPACKUSWB, packus_epi16);
    case ZYDIS_MNEMONIC_VCVTPS2PH:
        r->half_si[0] = _mm512_cvtps_ph(a.ps, 0);
        return x->immediate == 0;
    case ZYDIS_MNEMONIC_VRNDSCALEPS:
        return round_to_whole(x->immediate, a, r);
    default:
        return move(mnemonic, x, r);
    }
}

bool evex_compute(ZydisMnemonic mnemonic, const evex_operands *x, shim_vector *r)
{
    const shim_vector d = x->d;
    const shim_vector a = x->a;
    const shim_vector b = x->b;
    const __m512i count = _mm512_set1_epi32(x->immediate);
    switch (mnemonic) {
        PS(VADDPS, add);
        PS(VSUBPS, sub);
        PS(VMULPS, mul);
        PS(VDIVPS, div);
        PS(VMINPS, min);
        PS(VMAXPS, max);
        PS(VANDPS, and);
        PS(VANDNPS, andnot);
        PS(VORPS, or);
        PS(VXORPS, xor);
        FUSED(VFMADD, fmadd);
        FUSED(VFMSUB, fmsub);
        FUSED(VFNMADD, fnmadd);
        IS(VSQRTPS, r->ps = _mm512_sqrt_ps(a.ps));
        IS(VDIVPD,
           r->ps = _mm512_castpd_ps(_mm512_div_pd(_mm512_castps_pd(a.ps), _mm512_castps_pd(b.ps))));
        SI(VPADDD, add_epi32);
        SI(VPSUBD, sub_epi32);
        SI(VPMULLD, mullo_epi32);
        SI(VPMINSD, min_epi32);
        SI(VPMAXSD, max_epi32);
        SI(VPANDD, and_si512);
        SI(VPANDND, andnot_si512);
        SI(VPORD, or_si512);
        SI(VPXORD, xor_si512);
        SI(VPSLLVD, sllv_epi32);
        SI(VPSRAVD, srav_epi32);
        SI(VPSRLVD, srlv_epi32);
        IS(VPSLLD, r->si = _mm512_sllv_epi32(a.si, count));
        IS(VPSRAD, r->si = _mm512_srav_epi32(a.si, count));
        IS(VPSRLD, r->si = _mm512_srlv_epi32(a.si, count));
        IS(VPABSD, r->si = _mm512_abs_epi32(a.si));
        IS(VPTERNLOGD, look_up_bits(x, r));
        IS(VPCMPEQD, r->u16[0] = _mm512_cmpeq_epi32_mask(a.si, b.si));
        IS(VPTESTMD, r->u16[0] = (uint16_t)~no_common_bits(a, b));
        IS(VPTESTNMD, r->u16[0] = no_common_bits(a, b));
        IS(VPCMPGTD, r->u16[0] = _mm512_cmpgt_epi32_mask(a.si, b.si));
    case ZYDIS_MNEMONIC_VCMPPS:
        return compare(x->immediate, a, b, r);
    default:
        return convert(mnemonic, x, r);
    }
}
