#ifndef NK_ISA_AUDIO_FILTER_H
#define NK_ISA_AUDIO_FILTER_H

#include "kernels/audio.h"
#include "kernels/kernels.h"

nk_filter_kernel NK_PER_ISA(nk_filter_run);

#endif
