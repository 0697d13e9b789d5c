/* Our own maths on f32 vectors: nk_f32_exp(x), nk_f32_pow(x, y) and so on, with the same bits on
 * every instruction set. They use the functions of vector.h alone, without branches, memory or
 * single lanes, so a JIT can record them. huge_angles.h completes the sine, cosine and tangent. */
#ifndef NK_MATHS_BRANCH_FREE_H
#define NK_MATHS_BRANCH_FREE_H

#include "kernels/maths/exponential.h"
#include "kernels/maths/logarithm.h"
#include "kernels/maths/power.h"
#include "kernels/maths/trigonometry.h"

#endif
