// As much of CUDA C++ as the generated kernels use, for the CPU. Groups run one after another, and
// the threads of a group take turns from one barrier to the next.
#include <ucontext.h>

#define __global__ __attribute__((visibility("hidden")))
#define __device__ static
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads)

// clang-format off
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
static struct { unsigned x; } threadIdx, blockIdx;

#define FORMS(name, parameters, ...) \
    static inline float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
    static inline double name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ONE(T) (T a)
#define TWO(T) (T a, T b)
#define THREE(T) (T a, T b, T c)
#define UNARY(name) FORMS(name, ONE, a)
UNARY(fabs) UNARY(sqrt) UNARY(floor) UNARY(ceil) UNARY(rint) UNARY(trunc) UNARY(exp) UNARY(exp2)
UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(sin) UNARY(cos) UNARY(tan)
UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh)
UNARY(atanh) UNARY(erf) UNARY(erfc) FORMS(fmod, TWO, a, b) FORMS(pow, TWO, a, b)
FORMS(atan2, TWO, a, b) FORMS(fmin, TWO, a, b) FORMS(fmax, TWO, a, b) FORMS(copysign, TWO, a, b)
FORMS(fma, THREE, a, b, c)
#undef FORMS
#undef ONE
#undef TWO
#undef THREE
#undef UNARY

template <class T> static bool signbit(T a) { return __builtin_signbit(a); }
static inline float __int_as_float(int a) { return __builtin_bit_cast(float, a); }
static inline int __float_as_int(float a) { return __builtin_bit_cast(int, a); }
static inline double __longlong_as_double(long long a) { return __builtin_bit_cast(double, a); }
static inline long long __double_as_longlong(double a) { return __builtin_bit_cast(long long, a); }
template <class T, class U> static T atomicAdd(T *at, U more) { T old = *at; *at += more; return old; }
static inline int atomicCAS(int *at, int expected, int value) { int old = *at; *at = old == expected ? value : old; return old; }
// clang-format on

namespace emulator
{
#ifdef __aarch64__
typedef __fp16 half;
#else
typedef _Float16 half;
#endif

static inline float converted(unsigned short a)
{
    return __builtin_bit_cast(half, a);
}

template <class T> static unsigned short converted(T a)
{
    return __builtin_bit_cast(unsigned short, (half)a);
}

typedef unsigned long long slot;

static struct {
    ucontext_t place;
    bool is_done;
    alignas(16) char stack[256 * 1024];
} fibers[1024];
static ucontext_t scheduler;
static bool has_fibers;
static void (*body)();
static slot *slots;

// The prelude's only assembly turns `a` into `b`.
#define asm(...) b = emulator::converted(a)

static void start_fiber()
{
    body();
    fibers[threadIdx.x].is_done = true;
}

static void prepare_fiber(unsigned thread)
{
    auto &fiber = fibers[thread];
    getcontext(&fiber.place);
    fiber.place.uc_stack = {};
    fiber.place.uc_stack.ss_sp = fiber.stack;
    fiber.place.uc_stack.ss_size = sizeof fiber.stack;
    fiber.place.uc_link = &scheduler;
    fiber.is_done = false;
    makecontext(&fiber.place, start_fiber, 0);
}

static bool take_turn(unsigned thread)
{
    threadIdx.x = thread;
    swapcontext(&scheduler, &fibers[thread].place);
    return fibers[thread].is_done;
}

// Either all the threads of a group reach a barrier, or none does.
static void run_group(unsigned threads)
{
    has_fibers = true;
    prepare_fiber(0);
    bool is_done = take_turn(0);
    has_fibers = !is_done;
    for (unsigned thread = 1; thread < threads; thread++) {
        threadIdx.x = thread;
        has_fibers ? prepare_fiber(thread) : body();
    }
    while (has_fibers) {
        for (unsigned thread = 1; thread < threads; thread++) {
            if (take_turn(thread) != is_done) {
                __builtin_trap();
            }
        }
        has_fibers = !is_done;
        is_done = is_done || take_turn(0);
    }
}

template <int... Indices> struct indices {
};

template <class... Types, int... Indices>
static void call(void (*kernel)(Types...), indices<Indices...>)
{
    kernel(*(Types *)&slots[Indices]...);
}

template <auto kernel, class... Types>
static void enter(void (*)(Types...), void **arguments, slot *kept, unsigned groups,
                  unsigned threads)
{
    if (arguments) {
        (__builtin_memcpy(kept++, *arguments++, sizeof(Types)), ...);
        return;
    }
    slots = kept;
    body = [] { call(kernel, indices<__integer_pack((int)sizeof...(Types))...>()); };
    for (blockIdx.x = 0; blockIdx.x < groups; blockIdx.x++) {
        run_group(threads);
    }
}
} // namespace emulator

static inline void __syncthreads()
{
    if (!emulator::has_fibers) {
        __builtin_trap();
    }
    swapcontext(&emulator::fibers[threadIdx.x].place, &emulator::scheduler);
}

#define ENTRY(kernel)                                                                        \
    extern "C" void enter_##kernel(void **arguments, emulator::slot *slots, unsigned groups, \
                                   unsigned threads)                                         \
    {                                                                                        \
        emulator::enter<kernel>(kernel, arguments, slots, groups, threads);                  \
    }
