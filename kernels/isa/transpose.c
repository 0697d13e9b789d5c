#include "kernels/transpose.h"
#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

NK_INLINE void by_element(int64_t size, char *to, int64_t to_pitch, const char *from,
                          int64_t from_pitch, int64_t rows, int64_t columns)
{
    for (int64_t r = 0; r < rows; r++) {
        for (int64_t c = 0; c < columns; c++) {
            memcpy(to + (r * to_pitch + c) * size, from + (c * from_pitch + r) * size,
                   (size_t)size);
        }
    }
}

#define DEFINE_BY_ELEMENT(size)                                                       \
    static void elements_of_##size(void *to, int64_t to_pitch, const void *from,      \
                                   int64_t from_pitch, int64_t rows, int64_t columns) \
    {                                                                                 \
        by_element(size, to, to_pitch, from, from_pitch, rows, columns);              \
    }
DEFINE_BY_ELEMENT(1)
DEFINE_BY_ELEMENT(2)
DEFINE_BY_ELEMENT(4)
DEFINE_BY_ELEMENT(8)

NK_INLINE void square(float *to, int64_t to_pitch, const float *from, int64_t from_pitch)
{
    nk_f32 vectors[NK_LANES];
#pragma GCC unroll 16
    for (int i = 0; i < NK_LANES; i++) {
        vectors[i] = nk_f32_load(from + i * from_pitch);
    }
    nk_f32_transpose(vectors);
#pragma GCC unroll 16
    for (int i = 0; i < NK_LANES; i++) {
        nk_f32_store(to + i * to_pitch, vectors[i]);
    }
}

static void words(void *untyped_to, int64_t to_pitch, const void *untyped_from, int64_t from_pitch,
                  int64_t rows, int64_t columns)
{
    float *to = untyped_to;
    const float *from = untyped_from;
    int64_t whole_rows = rows - rows % NK_LANES;
    int64_t whole_columns = columns - columns % NK_LANES;
    for (int64_t r = 0; r < whole_rows; r += NK_LANES) {
        for (int64_t c = 0; c < whole_columns; c += NK_LANES) {
            square(to + r * to_pitch + c, to_pitch, from + c * from_pitch + r, from_pitch);
        }
    }
    if (whole_columns < columns) {
        elements_of_4(to + whole_columns, to_pitch, from + whole_columns * from_pitch, from_pitch,
                      whole_rows, columns - whole_columns);
    }
    if (whole_rows < rows) {
        elements_of_4(to + whole_rows * to_pitch, to_pitch, from + whole_rows, from_pitch,
                      rows - whole_rows, columns);
    }
}

const nk_transpose NK_PER_ISA(nk_transpose) = {
    {elements_of_1, elements_of_2, words, elements_of_8}};
