/* Written by scripts/fit_maths.py. Do not edit. */
#ifndef NK_MATHS_COEFFICIENTS_H
#define NK_MATHS_COEFFICIENTS_H

#include <stdint.h>

/* Each constant is the sum of its parts. */
static const double nk_f64_ln2[] = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};
static const double nk_f64_log2_e[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const double nk_f64_log10_e[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
static const double nk_f64_two_thirds[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
static const double nk_f64_half_pi[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
static const double nk_f64_short_half_pi[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                              0x1.b839a252049c1p-104};
static const float nk_f32_ln2[] = {0x1.62e43p-1F, -0x1.05c61p-29F};
static const float nk_f32_log2_e[] = {0x1.715476p+0F};
static const float nk_f32_log10_e[] = {0x1.bcb7b2p-2F};
static const float nk_f32_log10_2[] = {0x1.344136p-2F, -0x1.ec10cp-27F};
static const float nk_f32_inverse_pi[] = {0x1.45f306p-2F};
static const float nk_f32_pi[] = {0x1.921fb4p+1F, 0x1.4442dp-23F, 0x1.846988p-47F};

/* The bits of 2 / pi, with the binary point after the second word. */
static const uint32_t nk_two_over_pi[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};

/* The terms of each P, from the constant up, and the fit's worst relative error. */

/* expm1(x) = x + x^2 P(x), within 2^-55.5 */
static const double nk_f64_expm1_terms[] = {
    0x1.0000000000005p-1,  0x1.555555555553ap-3,  0x1.5555555552036p-5,  0x1.1111111118c7fp-7,
    0x1.6c16c17f82722p-10, 0x1.a01a0176ae2fbp-13, 0x1.a019a56dd1313p-16, 0x1.71de82fa7e66ap-19,
    0x1.28a3eb6c7d44bp-22, 0x1.ae764fcc992e7p-26};

/* erf(x) = -expm1(x P(x)), within 2^-56.0 */
static const double nk_f64_erf_terms[] = {
    -0x1.20dd750429b6dp+0,  -0x1.45f306dc9c8a3p-1,  -0x1.a4f4e2a1b11c9p-4,  0x1.39668593947eap-6,
    0x1.b6b68d4dd6549p-13,  -0x1.bca67cf5ec222p-10, 0x1.35655a123f8d9p-11,  -0x1.b23012350d92bp-16,
    -0x1.0e7cf55affb6ap-14, 0x1.f29bdd04344cfp-16,  -0x1.c8669393f776ap-19, -0x1.7d969cb132273p-19,
    0x1.d576f7e5fab52p-20,  -0x1.6f0ebded46e14p-22, -0x1.1f7e7c34860f7p-23, 0x1.2cf838d58a40bp-23,
    -0x1.1799e5bcedc6ep-24, 0x1.64b3b81b282e1p-26,  -0x1.53ffb71f91f81p-28, 0x1.ede7c62b56422p-31,
    -0x1.0f4b7ba60b121p-33, 0x1.b5ff6f546ec5ap-37,  -0x1.eaf622a34651cp-41, 0x1.55843574b44eep-45,
    -0x1.bc1d092599ca8p-51};

/* atanh(x) = x + x^3 / 3 + x^5 P(x^2), within 2^-66.2 */
static const double nk_f64_log_terms[] = {
    0x1.9999999999b4ep-3, 0x1.249249245427ep-3, 0x1.c71c7232c0087p-4, 0x1.745ce7fdc99f8p-4,
    0x1.3b1f46444bc6ap-4, 0x1.0f77782a3e71fp-4, 0x1.0e930ae86c37p-4};

/* sin(x) = x + x^3 P(x^2), within 2^-57.8 */
static const double nk_f64_sin_terms[] = {-0x1.5555555555548p-3,  0x1.111111110f6fep-7,
                                          -0x1.a01a019bdf22ep-13, 0x1.71de354a42a47p-19,
                                          -0x1.ae5e41a7e4585p-26, 0x1.5d882c4989cc2p-33};

/* cos(x) = 1 - x^2 / 2 + x^4 P(x^2), within 2^-63.8 */
static const double nk_f64_cos_terms[] = {0x1.555555555554ap-5,  -0x1.6c16c16c14e04p-10,
                                          0x1.a01a019c5ce6bp-16, -0x1.27e4f7cdd857p-22,
                                          0x1.1ee9c3bd9610bp-29, -0x1.8f9a1bbfcd13ap-37};

/* atan(x) = x + x^3 P(x^2), within 2^-57.8 */
static const double nk_f64_atan_terms[] = {
    -0x1.5555555555516p-2, 0x1.999999999114p-3,  -0x1.249249215dd52p-3, 0x1.c71c7090e3981p-4,
    -0x1.745cf4cab25c1p-4, 0x1.3b113db92a8edp-4, -0x1.10f31eccd71p-4,   0x1.dfe973a7e3e78p-5,
    -0x1.a398535086a5ap-5, 0x1.56f590f083e3bp-5, -0x1.c17f25d9efd8dp-6, 0x1.4b831b4513fdbp-7};

/* expm1(x) = x + x^2 P(x), within 2^-26.1 */
static const float nk_f32_expm1_terms[] = {0x1.fffffep-2F, 0x1.5554aep-3F, 0x1.555712p-5F,
                                           0x1.12299p-7F, 0x1.6b7b12p-10F};

/* 2^x = 1 + x P(x), within 2^-28.2 */
static const float nk_f32_exp2_terms[] = {0x1.62e43p-1F,  0x1.ebfbdcp-3F, 0x1.c6af7p-5F,
                                          0x1.3b2dc4p-7F, 0x1.5f0fbp-10F, 0x1.418e7cp-13F};

/* erf(x) = -expm1(x P(x)), within 2^-24.2 */
static const float nk_f32_erf_terms[] = {-0x1.20dd76p+0F, -0x1.45f29ep-1F,  -0x1.a51ae8p-4F,
                                         0x1.3c0f84p-6F,  -0x1.1a755p-13F,  -0x1.5d989ap-10F,
                                         0x1.c39e2cp-12F, -0x1.d45782p-15F, 0x1.e5f9a6p-20F};

/* sinh(x) = x + x^3 P(x^2), within 2^-25.3 */
static const float nk_f32_sinh_terms[] = {0x1.555598p-3F, 0x1.10f768p-7F, 0x1.ab3fcep-13F};

/* log(1 + x) = x + x^2 P(x), within 2^-25.0 */
static const float nk_f32_log_terms[] = {-0x1.fffffap-2F, 0x1.5556f4p-2F,  -0x1.0004b2p-2F,
                                         0x1.98d2b8p-3F,  -0x1.53599ap-3F, 0x1.318204p-3F,
                                         -0x1.2519ap-3F,  0x1.66088cp-4F};

/* 2 atanh(x) / ln 2 = x (2 log2_e[0] + P(x^2)), within 2^-35.9 */
static const float nk_f32_pow_terms[] = {0x1.4afdp-25F, 0x1.ec709ep-1F, 0x1.2776e4p-1F,
                                         0x1.a5cbccp-2F, 0x1.59051ap-2F};

/* sin(x) = x + x^3 P(x^2), within 2^-27.1 */
static const float nk_f32_sin_terms[] = {-0x1.55554cp-3F, 0x1.110ed6p-7F, -0x1.9f6facp-13F,
                                         0x1.5db12ep-19F};

/* tan(x) = x + x^3 P(x^2), within 2^-25.6 */
static const float nk_f32_tan_terms[] = {0x1.5554d6p-2F, 0x1.112f8cp-3F, 0x1.b54e7p-5F,
                                         0x1.91fd74p-6F, 0x1.828012p-9F, 0x1.36e65ep-7F};

/* asin(x) = x + x^3 P(x^2), within 2^-27.6 */
static const float nk_f32_asin_terms[] = {0x1.5555c8p-3F, 0x1.330206p-4F, 0x1.747b72p-5F,
                                          0x1.8c415ap-6F, 0x1.5959aap-5F};

/* atan(x) = x + x^3 P(x^2), within 2^-25.8 */
static const float nk_f32_atan_terms[] = {-0x1.5554dcp-2F, 0x1.9978eep-3F,  -0x1.230abp-3F,
                                          0x1.b4dfdep-4F,  -0x1.355402p-4F, 0x1.61f79ap-5F,
                                          -0x1.0c2488p-6F, 0x1.7ec354p-9F};

#endif
