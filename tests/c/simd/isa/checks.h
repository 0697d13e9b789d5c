#ifndef TESTS_SIMD_CHECKS_H
#define TESTS_SIMD_CHECKS_H

void check_vectors_scalar(void);
void check_vectors_avx2(void);
void check_vectors_avx512(void);
void check_vectors_neon(void);

#endif
