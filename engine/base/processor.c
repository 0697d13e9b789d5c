#include "base/processor.h"

#include "base/checked.h"
#include "base/text.h"
#include <string.h>

typedef struct feature {
    const char *name;
    bool present;
} feature;

static void describe(np_cpu *cpu, const char *name, const feature *features, size_t count)
{
    np_text text = np_text_over(cpu->name, sizeof cpu->name);
    np_text_add(&text, name, strlen(name));
    text = np_text_over(cpu->features, sizeof cpu->features);
    for (size_t i = 0; i < count; i++) {
        if (features[i].present) {
            np_text_print(&text, "%s%s", text.length > 0 ? " " : "", features[i].name);
        }
    }
}

#ifdef __x86_64__
#include <cpuid.h>

#define SAVES_YMM 0x06U
#define SAVES_ZMM 0xe6U

typedef struct registers {
    unsigned a, b, c, d;
} registers;

static registers ask(unsigned leaf, unsigned subleaf)
{
    registers answer = {0};
    __get_cpuid_count(leaf, subleaf, &answer.a, &answer.b, &answer.c, &answer.d);
    return answer;
}

static bool has(unsigned word, unsigned bits)
{
    return (word & bits) == bits;
}

/* The registers that the operating system saves. */
static unsigned saved_state(registers basic)
{
    unsigned low = 0;
    unsigned high = 0;
    if (has(basic.c, bit_OSXSAVE)) {
        __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    }
    return low;
}

static const char *read_brand(char brand[3 * sizeof(registers) + 1])
{
    size_t length = 0;
    for (unsigned i = 0; i < 3; i++, length += sizeof(registers)) {
        registers part = ask(0x80000002U + i, 0);
        memcpy(brand + length, &part, sizeof part);
    }
    do {
        brand[length] = '\0';
    } while (length > 0 && (brand[--length] == ' ' || brand[length] == '\0'));
    brand += strspn(brand, " ");
    return brand[0] ? brand : "x86-64";
}

void np_processor_identify(np_cpu *cpu)
{
    registers basic = ask(1, 0);
    registers extended = ask(7, 0);
    unsigned state = saved_state(basic);
    bool ymm = has(state, SAVES_YMM) && has(basic.c, bit_AVX);
    bool zmm = ymm && has(state, SAVES_ZMM) && has(extended.b, bit_AVX512F);
    const feature features[] = {
        {"sse4.2", has(basic.c, bit_SSE4_2)},
        {"avx", ymm},
        {"avx2", ymm && has(extended.b, bit_AVX2)},
        {"fma", ymm && has(basic.c, bit_FMA)},
        {"f16c", ymm && has(basic.c, bit_F16C)},
        {"avx512f", zmm},
        {"avx512bw", zmm && has(extended.b, bit_AVX512BW)},
        {"avx512dq", zmm && has(extended.b, bit_AVX512DQ)},
        {"avx512vl", zmm && has(extended.b, bit_AVX512VL)},
        {"avx512vnni", zmm && has(extended.c, bit_AVX512VNNI)},
    };
    char brand[3 * sizeof(registers) + 1];
    describe(cpu, read_brand(brand), features, NP_COUNT(features));

    bool avx2 = ymm && has(extended.b, bit_AVX2) && has(basic.c, bit_FMA | bit_F16C);
    cpu->runs[NK_ISA_AVX2] = avx2;
#ifdef NEAP_EMULATE_AVX512
    cpu->runs[NK_ISA_AVX512] = cpu->has_dot_products[NK_ISA_AVX512] = avx2;
#else
    cpu->runs[NK_ISA_AVX512] =
        avx2 && zmm && has(extended.b, bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    cpu->has_dot_products[NK_ISA_AVX512] = zmm && has(extended.c, bit_AVX512VNNI);
#endif
}

#else
#include <sys/auxv.h>

void np_processor_identify(np_cpu *cpu)
{
    unsigned long capabilities = getauxval(AT_HWCAP);
    const feature features[] = {
        {"neon", capabilities & HWCAP_ASIMD},
        {"fp16", capabilities & HWCAP_ASIMDHP},
        {"dotprod", capabilities & HWCAP_ASIMDDP},
        {"sve", capabilities & HWCAP_SVE},
    };
    describe(cpu, "aarch64", features, NP_COUNT(features));
    cpu->runs[NK_ISA_NEON] = capabilities & HWCAP_ASIMD;
    cpu->has_dot_products[NK_ISA_NEON] = capabilities & HWCAP_ASIMDDP;
}

#endif
