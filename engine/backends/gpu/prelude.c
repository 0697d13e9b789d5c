/* What comes before the kernels of a program. Nothing else differs between OpenCL and CUDA. */
#include "backends/gpu/launch.h"

#include <string.h>

/* vload_half and vstore_half need no extension. */
static const char opencl[] =
    "typedef long i64; typedef ulong u64;\n"
    "#define FUNCTION static inline\n"
    "#define GLOBAL __global\n"
    "#define LOCAL __local\n"
    "#define SHARED __local __attribute__((aligned(16)))\n"
    "#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define ATOMIC_ADD atomic_add\n"
    "#define ATOMIC_CLAIM atomic_cmpxchg\n"
    "#define f32_bits as_float\n"
    "#define i32_bits as_int\n"
    "#define f64_bits(a) as_double((i64)(a))\n"
    "#define i64_bits as_long\n"
    "#define HALF(T, name) FUNCTION ushort name(T a) "
    "{ ushort h; vstore_half_rte(a, 0, (__private half *)&h); return h; }\n"
    "FUNCTION float from_f16(ushort h) { return vload_half(0, (const __private half *)&h); }\n"
    "HALF(float, to_f16)\n"
    "#ifdef cl_khr_fp64\n"
    "#define HAS_F64\n"
    "HALF(double, f64_to_f16)\n"
    "#endif\n";

static const char cuda[] =
    "typedef long long i64; typedef unsigned long long u64;\n"
    "#define FUNCTION __device__ inline\n"
    "#define GLOBAL\n"
    "#define LOCAL\n"
    "#define SHARED __shared__ __align__(16)\n"
    "#define BARRIER() __syncthreads()\n"
    "#define ATOMIC_ADD atomicAdd\n"
    "#define ATOMIC_CLAIM atomicCAS\n"
    "#define f32_bits __int_as_float\n"
    "#define i32_bits __float_as_int\n"
    "#define f64_bits __longlong_as_double\n"
    "#define i64_bits __double_as_longlong\n"
    "#ifndef INFINITY\n"
    "#define INFINITY f32_bits(0x7f800000)\n"
    "#endif\n"
    "#define HAS_F64\n"
    "#define HALF(To, name, From, types, to, from) FUNCTION To name(From a) "
    "{ To b; asm(\"cvt.\" types \" %0, %1;\" : to(b) : from(a)); return b; }\n"
    "HALF(float, from_f16, unsigned short, \"f32.f16\", \"=f\", \"h\")\n"
    "HALF(unsigned short, to_f16, float, \"rn.f16.f32\", \"=h\", \"f\")\n"
    "HALF(unsigned short, f64_to_f16, double, \"rn.f16.f64\", \"=h\", \"d\")\n";

/* Signed overflow is undefined in both languages, so integers wrap as unsigned ones. */
static const char shared[] =
    "typedef unsigned char u8; typedef signed char i8; typedef unsigned short u16;\n"
    "typedef short i16; typedef unsigned u32; typedef int i32; typedef float f32;\n"
    "typedef uint4 u32x4;\n"
    "#define THREAD thread_x\n"
    "#define GROUP ((index)group_x)\n"
    "#define ITEM (GROUP * THREADS + THREAD)\n"
    "#define UNROLL _Pragma(\"unroll\")\n"
    "#define LEAST(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define MOST(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define OPCODE(T, name) FUNCTION T name##_##T(T a, T b)\n"
    "#define FLOATS(T, I) \\\n"
    "OPCODE(T, min) { return a < b ? a : b < a ? b : "
    "a == b ? T##_bits(I##_bits(a) | I##_bits(b)) : a + b; } \\\n"
    "OPCODE(T, max) { return a > b ? a : b > a ? b : "
    "a == b ? T##_bits(I##_bits(a) & I##_bits(b)) : a + b; } \\\n"
    "FUNCTION T sigmoid_##T(T a) { T e = exp(-fabs(a)); return (a < 0 ? e : 1) / (1 + e); }\n"
    "#define INTEGERS(T, U, W) \\\n"
    "OPCODE(T, min) { return LEAST(a, b); } \\\n"
    "OPCODE(T, max) { return MOST(a, b); } \\\n"
    "OPCODE(T, div) { return b == 0 ? 0 : b == -1 ? (T)(0 - (U)a) : a / b; } \\\n"
    "OPCODE(T, rem) { return b == 0 || b == -1 ? 0 : a % b; } \\\n"
    "OPCODE(T, shift_left) { return (U)b < W ? (T)((U)a << b) : 0; } \\\n"
    "OPCODE(T, shift_right) { return a >> ((U)b < W ? b : W - 1); } \\\n"
    "OPCODE(T, shift_right_logical) { return (U)b < W ? (T)((U)a >> b) : 0; } \\\n"
    "OPCODE(T, pow) { U x = a, y = b >= 0 || a == 1 || a == -1; "
    "for (b = b < 0 ? b & 1 : b; b; b >>= 1, x *= x) y *= b & 1 ? x : 1; return y; } \\\n"
    "FUNCTION T abs_##T(T a) { return a < 0 ? (T)(0 - (U)a) : a; }\n"
    "FLOATS(f32, i32) INTEGERS(i32, u32, 32) INTEGERS(i64, u64, 64)\n"
    "#ifdef HAS_F64\n"
    "typedef double f64; FLOATS(f64, i64)\n"
    "#endif\n"
    "FUNCTION void fault_(GLOBAL i64 *record, i32 code, i64 at, i64 size) "
    "{ if (!ATOMIC_CLAIM((GLOBAL i32 *)record, 0, code)) { record[1] = at; record[2] = size; } }\n";

void np_gpu_write_prelude(np_text *source, const np_gpu *gpu)
{
    const char *dialect = gpu->dialect == NP_GPU_CUDA ? cuda : opencl;
    np_text_add(source, dialect, strlen(dialect));
    np_text_add(source, shared, sizeof shared - 1);
}
