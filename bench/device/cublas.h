/* cuBLAS as a peer. It is loaded at run time, so building needs no CUDA. */
#ifndef BENCH_DEVICE_CUBLAS_H
#define BENCH_DEVICE_CUBLAS_H

typedef struct cublas_product cublas_product;

/* Puts row-major x [m, k] and w [k, n] on that CUDA device. NULL where cuBLAS is absent. */
cublas_product *cublas_product_create(int device, int m, int n, int k, const float *x,
                                      const float *w);

/* Multiplies in full f32, and waits for the device. */
void cublas_product_run(void *product);

/* Copies the result to `y` [m, n], and frees the product. */
void cublas_product_finish(cublas_product *product, float *y);

#endif
