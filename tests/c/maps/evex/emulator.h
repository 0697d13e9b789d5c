/* Runs AVX-512 instructions on a CPU that has only AVX2. Each traps, and is decoded by Zydis and
 * carried out on registers in memory. All other instructions run natively, as do these where the
 * CPU has them. It knows only what the JIT emits, and fails the test on anything else. */
#ifndef TESTS_EVEX_EMULATOR_H
#define TESTS_EVEX_EMULATOR_H

/* Lasts until the end of the current test, when cmocka puts back its own signal handlers. */
void emulate_evex(void);

#endif
