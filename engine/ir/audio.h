/* The primitives that work along time. Signals are f32 or f64. A control is f32 or f64 too, has the
 * signal's shape, and is mostly a broadcast. Their operations in engine/ops emit them. */
#ifndef NP_IR_AUDIO_H
#define NP_IR_AUDIO_H

#include "ir/builder.h"
#include "kernels/filter.h"

/* NP_FILTER takes x[T, C], a state of f64[C, NP_FILTER_STATE] that it replaces, and the controls of
 * its kind. The state is the filter's memory, and a clock: 0 at first, and then 1 more than the
 * frames so far, modulo NP_FILTER_PERIOD. Tails are settled when that comes round. NK_SMOOTH has a
 * second control, which is the output before the first frame. */
enum { NP_FILTER_STATE = NK_FILTER_MEMORY + 1, NP_FILTER_PERIOD = 128, NP_FILTER_CONTROLS = 6 };

typedef struct np_filter_details {
    int64_t kind;
    double rate; /* turns Hz and seconds into the kernel's units */
} np_filter_details;

/* NP_DELAY takes x[T, C], the history [L, C] of the line, and the time as a control. With the
 * feedback as another, its result is [2, T, C]: the output, and then what enters the line. */
typedef struct np_delay_details {
    double rate;    /* frames per unit of time */
    double longest; /* in frames, and at most L */
} np_delay_details;

/* Takes a time that rounding to f32 has moved off a whole frame back to it. */
static inline double np_delay_snap(double frames)
{
    double whole = (double)(int64_t)(frames + 0.5);
    return __builtin_fabs(frames - whole) <= whole * 0x1p-23 ? whole : frames;
}

/* NP_FIR takes signals [G, K - 1 + T, S] and taps [G, K], and gives [G, T, S]. It has no details.
 */

/* NP_POLYPHASE takes signals [C, N] and a table [phases + 1, K], and gives [T, C]. Frame t is the
 * product of the K samples from floor(t * down / up) with the table, at the fraction that is left,
 * and blended between two rows unless phases = up. K is a multiple of NK_DOT_LANES. */
typedef struct np_polyphase_details {
    int64_t up, down;
} np_polyphase_details;

/* NP_BLOCKS takes the operands below and then some of the inner plan's params, and gives [T, D]. It
 * replaces the two states. */
enum {
    NP_BLOCKS_SIGNAL,  /* [T, C], of any type */
    NP_BLOCKS_HISTORY, /* [size, C] */
    NP_BLOCKS_PENDING, /* a state [size, D]: the sums so far of the frames to come */
    NP_BLOCKS_MEMORY,  /* a state of i64: NP_BLOCKS_HEADER of them, then the inner plan's states */
    NP_BLOCKS_PORTS,   /* constant i64: which param each further operand is */
    NP_BLOCKS_PARAMS
};

/* The first is the number of frames since the last hop. */
enum { NP_BLOCKS_HEADER = 8 };

typedef struct np_blocks_details {
    struct np_plan *plan; /* this node's own */
    int64_t size, hop;
} np_blocks_details;

#endif
