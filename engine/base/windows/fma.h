/* MinGW's fma() and fmaf() round twice. Every file is compiled with this header, so that a call
 * which does not become one instruction goes to ours. */
#ifndef NP_BASE_WINDOWS_FMA_H
#define NP_BASE_WINDOWS_FMA_H

double fma(double a, double b, double c) __asm__("np_soft_fma");
float fmaf(float a, float b, float c) __asm__("np_soft_fmaf");

#endif
