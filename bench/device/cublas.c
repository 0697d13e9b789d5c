#include "bench/device/cublas.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From driver_types.h and cublas_api.h. Every call gives 0 for success. */
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, NOT_TRANSPOSED = 0 };

struct cublas_product {
    int (*set_device)(int device);
    int (*allocate)(void **memory, size_t bytes);
    int (*release)(void *memory);
    int (*copy)(void *to, const void *from, size_t bytes, int kind);
    int (*synchronize)(void);
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*sgemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                 const float *alpha, const float *a, int lda, const float *b, int ldb,
                 const float *beta, float *c, int ldc);
    void *handle, *x, *w, *y;
    int m, n, k;
};

static void check(int status, const char *call)
{
    if (status != 0) {
        (void)fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

static void *open_library(const char *name)
{
    static const char *const versions[] = {"", ".13", ".12"};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof versions / sizeof *versions; i++) {
        char file[64];
        (void)snprintf(file, sizeof file, "lib%s.so%s", name, versions[i]);
        library = dlopen(file, RTLD_NOW);
    }
    return library;
}

static void find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    check(!address, name);
    memcpy(function, (const void *)&address, sizeof address);
}

static size_t bytes_of(int rows, int columns)
{
    return (size_t)rows * (size_t)columns * sizeof(float);
}

static void *matrix(const cublas_product *p, int rows, int columns, const float *elements)
{
    void *memory = NULL;
    check(p->allocate(&memory, bytes_of(rows, columns)), "cudaMalloc");
    if (elements) {
        check(p->copy(memory, elements, bytes_of(rows, columns), HOST_TO_DEVICE), "cudaMemcpy");
    }
    return memory;
}

cublas_product *cublas_product_create(int device, int m, int n, int k, const float *x,
                                      const float *w)
{
    void *runtime = open_library("cudart"), *blas = open_library("cublas");
    cublas_product *p = runtime && blas ? malloc(sizeof *p) : NULL;
    if (!p) {
        return NULL;
    }
    *p = (cublas_product){.m = m, .n = n, .k = k};
    find(runtime, "cudaSetDevice", (void *)&p->set_device);
    find(runtime, "cudaMalloc", (void *)&p->allocate);
    find(runtime, "cudaFree", (void *)&p->release);
    find(runtime, "cudaMemcpy", (void *)&p->copy);
    find(runtime, "cudaDeviceSynchronize", (void *)&p->synchronize);
    find(blas, "cublasCreate_v2", (void *)&p->create);
    find(blas, "cublasDestroy_v2", (void *)&p->destroy);
    find(blas, "cublasSgemm_v2", (void *)&p->sgemm);
    check(p->set_device(device), "cudaSetDevice");
    check(p->create(&p->handle), "cublasCreate");
    p->x = matrix(p, m, k, x);
    p->w = matrix(p, k, n, w);
    p->y = matrix(p, m, n, NULL);
    return p;
}

/* It is column-major, so it is asked for the transpose of y, which is that of w times that of x.
 * The default maths mode does not round the factors to TF32. */
void cublas_product_run(void *product)
{
    const cublas_product *p = product;
    const float one = 1, zero = 0;
    check(p->sgemm(p->handle, NOT_TRANSPOSED, NOT_TRANSPOSED, p->n, p->m, p->k, &one, p->w, p->n,
                   p->x, p->k, &zero, p->y, p->n),
          "cublasSgemm");
    check(p->synchronize(), "cudaDeviceSynchronize");
}

void cublas_product_finish(cublas_product *p, float *y)
{
    check(p->copy(y, p->y, bytes_of(p->m, p->n), DEVICE_TO_HOST), "cudaMemcpy");
    check(p->release(p->x) || p->release(p->w) || p->release(p->y), "cudaFree");
    check(p->destroy(p->handle), "cublasDestroy");
    free(p);
}
