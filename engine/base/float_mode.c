/* Writing these registers is slow and reading them is not, so each write is skipped if it would
 * change nothing. */
#include "base/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

#define MXCSR_FLAGS 0x3fU
#define MXCSR_ALL_MASKED 0x1f80U
#define MXCSR_FLUSH 0x8040U /* both results and operands */

np_float_mode np_float_mode_enter(bool flush_denormals)
{
    unsigned now = _mm_getcsr();
    unsigned wanted = MXCSR_ALL_MASKED | (flush_denormals ? MXCSR_FLUSH : 0) | (now & MXCSR_FLAGS);
    if (now != wanted) {
        _mm_setcsr(wanted);
    }
    return (np_float_mode){.control = now};
}

void np_float_mode_leave(np_float_mode saved)
{
    if (_mm_getcsr() != saved.control) {
        _mm_setcsr((unsigned)saved.control);
    }
}

#elif defined(__aarch64__)

#define FPCR_FLUSH (UINT64_C(1) << 24)

static np_float_mode current_mode(void)
{
    np_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode.control));
    __asm__ volatile("mrs %0, fpsr" : "=r"(mode.status));
    return mode;
}

static void change_mode(np_float_mode now, np_float_mode wanted)
{
    if (now.control != wanted.control) {
        __asm__ volatile("msr fpcr, %0" : : "r"(wanted.control) : "memory");
    }
    if (now.status != wanted.status) {
        __asm__ volatile("msr fpsr, %0" : : "r"(wanted.status) : "memory");
    }
}

np_float_mode np_float_mode_enter(bool flush_denormals)
{
    np_float_mode now = current_mode();
    change_mode(now, (np_float_mode){flush_denormals ? FPCR_FLUSH : 0, now.status});
    return now;
}

void np_float_mode_leave(np_float_mode saved)
{
    change_mode(current_mode(), saved);
}

#else
#error "Neap knows the floating-point mode of x86-64 and aarch64 only"
#endif
