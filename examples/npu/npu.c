#include "npu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STAGES = 4 };

typedef enum unit { MATMUL, ADD, MUL, FMA, MAX, TANH, UNIT_COUNT } unit;

/* What the chain is compiled to. */
typedef struct program {
    unit units[MOST_STAGES];
} program;

static unit unit_for(const neap_primitive *primitive)
{
    static const char *const names[] = {"matmul", "add", "mul", "fma", "max", "tanh"};
    unit found = MATMUL;
    while (found < UNIT_COUNT && strcmp(names[found], primitive->name) != 0) {
        found++;
    }
    return found;
}

static bool supports(void *user, const neap_primitive *primitive)
{
    (void)user;
    return primitive->result.spec.type == NEAP_F32 && unit_for(primitive) != UNIT_COUNT;
}

/* A product needs whole rows, so it can only come first. */
static bool fuses(void *user, const neap_primitive *chain, size_t count)
{
    (void)user;
    return count <= MOST_STAGES && unit_for(&chain[count - 1]) != MATMUL;
}

static neap_status allocate(void *user, size_t bytes, void **handle, neap_error *error)
{
    (void)user, (void)error;
    *handle = malloc(bytes);
    return *handle ? NEAP_OK : NEAP_ERROR_MEMORY;
}

/* For memory and for programs. */
static void release(void *user, void *handle)
{
    (void)user;
    free(handle);
}

static void *address_of(const neap_buffer *buffer)
{
    return (char *)buffer->handle + buffer->offset;
}

static neap_status copy(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error)
{
    (void)user, (void)error;
    memcpy(address_of(to), address_of(from), bytes);
    return NEAP_OK;
}

static neap_status compile(void *user, const neap_primitive *chain, size_t count, void **kernel,
                           neap_error *error)
{
    neap_status status = allocate(user, sizeof(program), kernel, error);
    for (size_t i = 0; status == NEAP_OK && i < count; i++) {
        ((program *)*kernel)->units[i] = unit_for(&chain[i]);
    }
    return status;
}

/* The element at a row-major position among the first `rank` axes. */
static const float *element(const neap_view *view, int rank, int64_t position)
{
    const float *at = address_of(&view->buffer);
    for (int axis = rank - 1; axis >= 0; axis--) {
        at += position % view->spec.shape[axis] * view->strides[axis];
        position /= view->spec.shape[axis];
    }
    return at;
}

static float multiply(const neap_primitive *product, int64_t position)
{
    const neap_view *x = &product->operands[0], *y = &product->operands[1];
    const int last = x->spec.rank - 1;
    const int64_t columns = y->spec.shape[last], row = position / columns;
    const float *across = element(x, last, row);
    const float *down =
        element(y, last - 1, row / x->spec.shape[last - 1]) + position % columns * y->strides[last];
    float sum = 0;
    for (int64_t k = 0; k < x->spec.shape[last]; k++) {
        sum = fmaf(across[k * x->strides[last]], down[k * y->strides[last - 1]], sum);
    }
    return product->operand_count > 2 ? sum + *element(&product->operands[2], 1, position) : sum;
}

static float compute(unit chosen, const neap_primitive *primitive, int64_t position, float passed)
{
    if (chosen == MATMUL) {
        return multiply(primitive, position);
    }
    float x[3] = {0};
    for (size_t i = 0; i < primitive->operand_count; i++) {
        const neap_view *view = &primitive->operands[i];
        x[i] = view->is_passed ? passed : *element(view, view->spec.rank, position);
    }
    switch (chosen) {
    case ADD:
        return x[0] + x[1];
    case MUL:
        return x[0] * x[1];
    case FMA:
        return fmaf(x[0], x[1], x[2]);
    case MAX:
        return x[0] > x[1] || isnan(x[0]) ? x[0] : x[1];
    default:
        return tanhf(x[0]);
    }
}

static neap_status run(void *user, void *kernel, const neap_primitive *chain, size_t count,
                       neap_error *error)
{
    (void)user, (void)error;
    const program *compiled = kernel;
    const neap_view *result = &chain[count - 1].result;
    float *out = address_of(&result->buffer);
    for (int64_t at = 0; at < (result->spec.rank ? result->spec.shape[0] * result->strides[0] : 1);
         at++) {
        float value = 0;
        for (size_t i = 0; i < count; i++) {
            value = compute(compiled->units[i], &chain[i], at, value);
        }
        out[at] = value;
    }
    return NEAP_OK;
}

neap_backend npu_backend(void)
{
    return (neap_backend){.size = sizeof(neap_backend),
                          .name = "npu",
                          .description = "a simulated accelerator",
                          .kind = NEAP_DEVICE_NPU,
                          .priority = 30,
                          .memory_bytes = (size_t)256 << 20,
                          .allocate = allocate,
                          .release = release,
                          .copy = copy,
                          .supports = supports,
                          .fuses = fuses,
                          .compile = compile,
                          .release_kernel = release,
                          .run = run};
}
