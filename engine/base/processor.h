/* What differs between x86-64 and aarch64, apart from the floating-point mode. */
#ifndef NP_BASE_PROCESSOR_H
#define NP_BASE_PROCESSOR_H

#include "base/cpu.h"

/* Fills in the name, the features and the instruction sets. */
void np_processor_identify(np_cpu *cpu);

/* Tells the processor that this thread is spinning. */
static inline void np_processor_relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

#endif
