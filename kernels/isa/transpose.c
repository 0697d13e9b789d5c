#include "kernels/transpose.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"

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

#define DEFINE_BLOCK(name, body, size)                                                 \
    static void name(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, \
                     int64_t rows, int64_t columns)                                    \
    {                                                                                  \
        body(size, to, to_pitch, from, from_pitch, rows, columns);                     \
    }
DEFINE_BLOCK(elements_of_4, by_element, 4)
DEFINE_BLOCK(elements_of_8, by_element, 8)

NK_INLINE void square(float *to, int64_t to_pitch, const float *from, int64_t from_pitch, int rows,
                      int columns)
{
    nk_f32 vectors[NK_LANES];
    nk_load_square(vectors, from, from_pitch * (int64_t)sizeof(float), columns, rows);
    nk_store_square(to, to_pitch, vectors, rows, columns);
}

/* Rows or columns, or both, are fewer than a square has. */
static void margin(float *to, int64_t to_pitch, const float *from, int64_t from_pitch, int64_t rows,
                   int64_t columns)
{
    enum { FEWEST_FOR_SQUARES = 4 };
    if (NK_LANES <= FEWEST_FOR_SQUARES || rows < FEWEST_FOR_SQUARES ||
        columns < FEWEST_FOR_SQUARES) {
        elements_of_4(to, to_pitch, from, from_pitch, rows, columns);
        return;
    }
    for (int64_t r = 0; r < rows; r += NK_LANES) {
        for (int64_t c = 0; c < columns; c += NK_LANES) {
            square(to + r * to_pitch + c, to_pitch, from + c * from_pitch + r, from_pitch,
                   nk_lanes_for(rows - r), nk_lanes_for(columns - c));
        }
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
            square(to + r * to_pitch + c, to_pitch, from + c * from_pitch + r, from_pitch, NK_LANES,
                   NK_LANES);
        }
    }
    if (whole_columns < columns) {
        margin(to + whole_columns, to_pitch, from + whole_columns * from_pitch, from_pitch,
               whole_rows, columns - whole_columns);
    }
    if (whole_rows < rows) {
        margin(to + whole_rows * to_pitch, to_pitch, from + whole_rows, from_pitch,
               rows - whole_rows, columns);
    }
}

/* Turns words, and then takes each apart into the rows that it holds. */
NK_INLINE void packed_square(int size, char *to, int64_t to_pitch, const char *from,
                             int64_t from_pitch)
{
    nk_f32 vectors[NK_LANES];
    nk_load_square(vectors, from, from_pitch * size, NK_LANES, NK_LANES);
#pragma GCC unroll 1
    for (int i = 0; i < NK_LANES; i++) {
#pragma GCC unroll 4
        for (int shift = 0; shift < 32; shift += 8 * size, to += to_pitch * size) {
            nk_i32 row = nk_i32_shift_right_logical(nk_f32_bits(vectors[i]), shift);
            if (size == 1) {
                nk_i32_store_8(to, row);
            } else {
                nk_i32_store_16(to, row);
            }
        }
    }
}

/* The last squares overlap those before them. */
NK_INLINE void packed(int size, char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                      int64_t rows, int64_t columns)
{
    const int64_t side = 4 / size * NK_LANES;
    if (NK_LANES == 1 || rows < side || columns < NK_LANES) {
        by_element(size, to, to_pitch, from, from_pitch, rows, columns);
        return;
    }
    for (int64_t down = 0; down < rows; down += side) {
        for (int64_t across = 0; across < columns; across += NK_LANES) {
            int64_t r = down + side < rows ? down : rows - side;
            int64_t c = across + NK_LANES < columns ? across : columns - NK_LANES;
            packed_square(size, to + (r * to_pitch + c) * size, to_pitch,
                          from + (c * from_pitch + r) * size, from_pitch);
        }
    }
}

DEFINE_BLOCK(bytes, packed, 1)
DEFINE_BLOCK(halves, packed, 2)

const nk_transpose NK_PER_ISA(nk_transpose) = {{bytes, halves, words, elements_of_8}};
