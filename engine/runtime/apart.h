/* Why a value passes between two steps through memory. Planning notes it where it decides so. */
#ifndef NP_RUNTIME_APART_H
#define NP_RUNTIME_APART_H

typedef enum np_apart {
    NP_NOT_APART,
    NP_APART_KERNEL,    /* its maker's kernel takes no map */
    NP_APART_WHOLE,     /* its reader needs all of it first */
    NP_APART_REPEATS,   /* its reader would compute it too often */
    NP_APART_SHARED,    /* several loops read it */
    NP_APART_TOO_LARGE, /* its reader's program or group is full */
    NP_APART_LAYOUT,    /* its reader walks it in another order */
    NP_APART_STEADY,    /* it follows from the sizes of a range */
    NP_APART_TAKEN,     /* its maker or its reader has joined another kernel */
    NP_APART_ROWS,      /* its reader needs more than one of its rows at a time */
    NP_APART_ONE_ROW,
    NP_APART_LONG_ROWS,
    NP_APART_HALO,   /* it outlives a band that would compute parts of it twice */
    NP_APART_ORDER,  /* other stages come between */
    NP_APART_DEVICE, /* its reader is on another target */

    /* These concern two steps, whatever the value. */
    NP_APART_PHASE, /* of one kernel or node */
    NP_APART_CALLBACK,
    NP_APART_CHECK,
    NP_APART_FUSION_OFF,
    NP_APART_INDEPENDENT,
    NP_APART_COUNT
} np_apart;

#endif
