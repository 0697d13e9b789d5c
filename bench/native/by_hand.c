/* The loops that an expert would write for one workload, free to ignore NaN and to reorder. */
#include "runners.h"

#include <math.h>
#include <string.h>
#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#endif

#ifdef __AVX512BW__
#define LANES 16
#else
#define LANES 8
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

#ifdef __AVX512BW__
#define VECTOR(name) _mm512_##name
#define IN_EACH_QUAD _mm512_broadcast_i32x4
typedef __m512 floats;
typedef __m512i words;

static words load_pixels(const uint8_t *from)
{
    words spread = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
    return _mm512_permutexvar_epi32(spread, _mm512_loadu_si512(from));
}

static void store_pixels(uint8_t *to, words pixels)
{
    words close_up = _mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    _mm512_storeu_si512(to, _mm512_permutexvar_epi32(close_up, pixels));
}
#elif defined(__AVX2__) && defined(__FMA__)
#define VECTOR(name) _mm256_##name
#define IN_EACH_QUAD _mm256_broadcastsi128_si256
typedef __m256 floats;
typedef __m256i words;

static words load_pixels(const uint8_t *from)
{
    return _mm256_loadu2_m128i((const void *)(from + 12), (const void *)from);
}

static void store_pixels(uint8_t *to, words pixels)
{
    _mm256_storeu2_m128i((void *)(to + 12), (void *)to, pixels);
}
#endif

/* Returns how many pixels it did. Each 128 bits of a register hold four. */
static int64_t tone_map_vectors(const uint8_t *from, uint8_t *to, int64_t pixels)
{
    int64_t done = 0;
#ifdef VECTOR
    const words first_channel =
        IN_EACH_QUAD(_mm_setr_epi8(0, -9, -9, -9, 3, -9, -9, -9, 6, -9, -9, -9, 9, -9, -9, -9));
    const words to_pixels =
        IN_EACH_QUAD(_mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 0, 0, 0, 0));
    for (; done + 2 * LANES <= pixels; done += LANES) {
        words bytes = load_pixels(from + 3 * done);
        floats channels[3];
        floats divisor = VECTOR(set1_ps)(1);
        for (int c = 0; c < 3; c++) {
            words order = VECTOR(add_epi8)(first_channel, VECTOR(set1_epi8)((char)c));
            channels[c] = VECTOR(mul_ps)(VECTOR(cvtepi32_ps)(VECTOR(shuffle_epi8)(bytes, order)),
                                         VECTOR(set1_ps)(scales[c]));
            divisor = VECTOR(fmadd_ps)(channels[c], VECTOR(set1_ps)(luma[c]), divisor);
        }
        floats factor = VECTOR(div_ps)(VECTOR(set1_ps)(255 * 255), divisor);
        words levels[3];
        for (int c = 0; c < 3; c++) {
            levels[c] = VECTOR(cvtps_epi32)(VECTOR(sqrt_ps)(VECTOR(mul_ps)(channels[c], factor)));
        }
        bytes = VECTOR(packus_epi16)(VECTOR(packs_epi32)(levels[0], levels[1]),
                                     VECTOR(packs_epi32)(levels[2], levels[2]));
        store_pixels(to + 3 * done, VECTOR(shuffle_epi8)(bytes, to_pixels));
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
    enum { CHAINS = 10 * LANES, STEPS = 1000000 / CHAINS };
    float sums[CHAINS];
    memcpy(sums, job->arrays[0].data, sizeof sums);
    for (int64_t step = 0; step < count * STEPS; step++) {
        for (int i = 0; i < CHAINS; i++) {
            sums[i] = fmaf(sums[i], 0.5F, 1);
        }
    }
    memcpy(job->arrays[job->inputs].data, sums, sizeof sums);
}
