/* Measures the worst error of each approximated function, and prints it as a Markdown table. */
#include "base/cpu.h"
#include "kernels/maths.h"
#include "support/maths_reference.h"
#include "support/maths_samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 1024, FLOATS_PER_F64_SAMPLE = 32, FLOATS_PER_PAIR = 2 };

typedef struct worst {
    double error;
    maths_sample at;
} worst;

static void note(worst *w, double error, maths_sample at)
{
    if (error > w->error) {
        *w = (worst){error, at};
    }
}

/* Walks the bit patterns of a unary function's argument, and samples those of a binary one. */
static worst measure_f32(const nk_maths *maths, const maths_reference *reference, int64_t stride)
{
    bool unary = nk_opcode_operands(reference->opcode) == 1;
    int64_t count = (INT64_C(1) << 32) / stride / (unary ? 1 : FLOATS_PER_PAIR);
    uint64_t seed = 1;
    worst w = {0};
    for (int64_t first = 0; first < count; first += BLOCK) {
        float a[BLOCK];
        float b[BLOCK] = {0};
        float got[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            uint32_t bits = (uint32_t)((first + i) * stride);
            memcpy(&a[i], &bits, sizeof bits);
            a[i] = (float)maths_argument(reference->opcode, a[i]);
            if (!unary) {
                maths_sample sample = random_maths_sample(&seed, reference->opcode, true);
                a[i] = (float)sample.a;
                b[i] = (float)sample.b;
            }
        }
        maths->f32[reference->opcode](got, a, b, BLOCK);
        for (int i = 0; i < BLOCK; i++) {
            note(&w, f32_error(got[i], reference->for_f32(a[i], b[i])), (maths_sample){a[i], b[i]});
        }
    }
    return w;
}

static worst measure_f64(const nk_maths *maths, const maths_reference *reference, int64_t stride)
{
    uint64_t seed = 1;
    worst w = {0};
    for (int64_t i = 0; i < (INT64_C(1) << 32) / stride / FLOATS_PER_F64_SAMPLE; i++) {
        maths_sample sample = random_maths_sample(&seed, reference->opcode, false);
        double got;
        maths->f64[reference->opcode](&got, &sample.a, &sample.b, 1);
        note(&w, f64_error(got, reference->for_f64(sample.a, sample.b)), sample);
    }
    return w;
}

static void print_worst(worst w, nk_opcode opcode, int digits)
{
    printf(" %.2f | %.*g", w.error, digits, w.at.a);
    if (nk_opcode_operands(opcode) == 2) {
        printf(", %.*g", digits, w.at.b);
    }
    printf(" |");
}

static const nk_maths *fastest_maths(void)
{
    np_cpu cpu;
    np_cpu_detect(&cpu);
    int isa = NK_ISA_COUNT - 1;
    while (!cpu.runs[isa]) {
        isa--;
    }
    return nk_kernels_for(isa)->maths;
}

int main(int argc, char **argv)
{
    int64_t stride = argc > 1 ? strtoll(argv[1], NULL, 10) : 0;
    if (stride < 1 || stride > 1 << 20 || argc > 3) {
        fprintf(stderr, "usage: neap_accuracy STRIDE [FUNCTION]\n"
                        "STRIDE is from 1, which tries every f32, to 1048576.\n");
        return 2;
    }
    const nk_maths *maths = fastest_maths();
    int measured = 0;
    printf("| Function | `f32` | at | `f64` | at |\n|---|---|---|---|---|\n");
    for (int i = 0; i < maths_reference_count; i++) {
        const maths_reference *reference = &maths_references[i];
        const char *name = nk_opcode_name(reference->opcode);
        if (argc == 2 || strcmp(argv[2], name) == 0) {
            printf("| `%s` |", name);
            print_worst(measure_f32(maths, reference, stride), reference->opcode, 9);
            print_worst(measure_f64(maths, reference, stride), reference->opcode, 17);
            printf("\n");
            measured++;
        }
    }
    if (measured == 0) {
        fprintf(stderr, "neap_accuracy: no function is called \"%s\"\n", argv[2]);
        return 2;
    }
    return 0;
}
