/* The loops that an expert would write for one workload, free to ignore NaN and to reorder. */
#include "runners.h"

#include <math.h>
#include <string.h>
#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#endif

static int64_t elements(const bench_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->spec.rank; axis++) {
        count *= array->spec.shape[axis];
    }
    return count;
}

static void chain(const float *restrict a, const float *restrict b, const float *restrict c,
                  float *restrict y, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        float x = (a[i] * b[i] + c[i]) * 0.5F - sqrtf(fabsf(a[i] - b[i]));
        y[i] = fminf(fmaxf(x, 0), 1) * c[i];
    }
}

void chain_by_hand(const bench_job *job, int64_t count)
{
    const bench_array *arrays = job->arrays;
    for (; count > 0; count--) {
        chain(arrays[0].data, arrays[1].data, arrays[2].data, arrays[3].data, elements(arrays));
    }
}

static const float scales[] = {1.3F / 255, 1.1F / 255, 0.9F / 255};
static const float luma[] = {0.2126F, 0.7152F, 0.0722F};

/* Returns how many pixels it did. Each half of a register holds four. */
static int64_t tone_map_vectors(const uint8_t *from, uint8_t *to, int64_t pixels)
{
    int64_t done = 0;
#if defined(__AVX2__) && defined(__FMA__)
    const __m256i first_channel = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, -9, -9, -9, 3, -9, -9, -9, 6, -9, -9, -9, 9, -9, -9, -9));
    const __m256i to_pixels = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 0, 0, 0, 0));
    for (; done + 10 <= pixels; done += 8, from += 24, to += 24) {
        __m256i bytes = _mm256_loadu2_m128i((const void *)(from + 12), (const void *)from);
        __m256 channels[3];
        __m256 divisor = _mm256_set1_ps(1);
        for (int c = 0; c < 3; c++) {
            __m256i order = _mm256_add_epi8(first_channel, _mm256_set1_epi8((char)c));
            channels[c] = _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, order)),
                                        _mm256_set1_ps(scales[c]));
            divisor = _mm256_fmadd_ps(channels[c], _mm256_set1_ps(luma[c]), divisor);
        }
        __m256 factor = _mm256_div_ps(_mm256_set1_ps(255 * 255), divisor);
        __m256i levels[3];
        for (int c = 0; c < 3; c++) {
            levels[c] = _mm256_cvtps_epi32(_mm256_sqrt_ps(_mm256_mul_ps(channels[c], factor)));
        }
        bytes = _mm256_packus_epi16(_mm256_packs_epi32(levels[0], levels[1]),
                                    _mm256_packs_epi32(levels[2], levels[2]));
        _mm256_storeu2_m128i((void *)(to + 12), (void *)to, _mm256_shuffle_epi8(bytes, to_pixels));
    }
#else
    (void)from, (void)to, (void)pixels;
#endif
    return done;
}

void tone_map_by_hand(const bench_job *job, int64_t count)
{
    const uint8_t *from = job->arrays[0].data;
    uint8_t *to = job->arrays[1].data;
    int64_t bytes = elements(job->arrays);
    for (; count > 0; count--) {
        for (int64_t at = 3 * tone_map_vectors(from, to, bytes / 3); at < bytes; at += 3) {
            float divisor = 1;
            for (int c = 0; c < 3; c++) {
                divisor += (float)from[at + c] * scales[c] * luma[c];
            }
            for (int c = 0; c < 3; c++) {
                float level = 255 * sqrtf((float)from[at + c] * scales[c] / divisor);
                to[at + c] = (uint8_t)(fminf(level, 255) + 0.5F);
            }
        }
    }
}

void copy_by_hand(const bench_job *job, int64_t count)
{
    size_t bytes = (size_t)elements(job->arrays) * neap_type_size(job->arrays[0].spec.type);
    for (; count > 0; count--) {
        memcpy(job->arrays[job->inputs].data, job->arrays[0].data, bytes);
    }
}

void multiply_add_by_hand(const bench_job *job, int64_t count)
{
    enum { CHAINS = 80, STEPS = 1000000 / CHAINS };
    float sums[CHAINS];
    memcpy(sums, job->arrays[0].data, sizeof sums);
    for (int64_t step = 0; step < count * STEPS; step++) {
        for (int i = 0; i < CHAINS; i++) {
            sums[i] = fmaf(sums[i], 0.5F, 1);
        }
    }
    memcpy(job->arrays[job->inputs].data, sums, sizeof sums);
}
