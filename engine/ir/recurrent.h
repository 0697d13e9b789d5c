/* The recurrent primitive: an LSTM or GRU cell, run along sequences in one or both directions. */
#ifndef NP_IR_RECURRENT_H
#define NP_IR_RECURRENT_H

#include "ir/builder.h"

typedef enum {
    NP_CELL_LSTM, /* gates i, o, f, c */
    NP_CELL_GRU   /* gates z, r, h */
} np_cell;

typedef enum np_direction { NP_FORWARD, NP_REVERSE, NP_BIDIRECTIONAL } np_direction;

#define NP_DIRECTION_NAMES "forward|reverse|bidirectional"

typedef enum np_gate_function {
    NP_GATE_SIGMOID,
    NP_GATE_TANH,
    NP_GATE_RELU,
    NP_GATE_AFFINE,
    NP_GATE_LEAKY_RELU,
    NP_GATE_THRESHOLDED_RELU,
    NP_GATE_SCALED_TANH,
    NP_GATE_HARD_SIGMOID,
    NP_GATE_ELU,
    NP_GATE_SOFTSIGN,
    NP_GATE_SOFTPLUS
} np_gate_function;

#define NP_GATE_FUNCTION_NAMES                                                                    \
    "sigmoid|tanh|relu|affine|leaky_relu|thresholded_relu|scaled_tanh|hard_sigmoid|elu|softsign|" \
    "softplus"

typedef struct np_gate_activation {
    int64_t function;
    double alpha, beta;
} np_gate_activation;

typedef struct np_recurrent_details {
    int32_t cell, direction;
    int16_t peepholes, input_forget; /* of an LSTM */
    int32_t linear_before_reset;     /* of a GRU */
    double clip;                     /* bounds each gate before its activation; 0 for no bound */
    np_gate_activation activations[2][3]; /* f, g and h of each direction */
} np_recurrent_details;

/* The primitive's operands, for T steps, D directions, B sequences, G gates and H units. All but
 * the lengths are f32 or f64, like the result, which is [T + S, B, D, H]: the hidden state after
 * each step, then the last hidden state, and in an LSTM the last cell state. */
enum {
    NP_RECURRENT_INPUT,   /* [T, B, D * G * H]: each gate's share of x, with its biases */
    NP_RECURRENT_WEIGHTS, /* [D, G * H, H] */
    NP_RECURRENT_EXTRA,   /* peepholes [D, 3 * H], or the bias [D, H] that a GRU's reset scales */
    NP_RECURRENT_LENGTHS, /* [B] of i64. Later steps give zeros; one outside 0 to T is a fault */
    NP_RECURRENT_STATE    /* S operands [D, B, H]: the hidden state, and an LSTM's cell state */
};

static inline int np_cell_gates(const np_recurrent_details *details)
{
    return details->cell == NP_CELL_LSTM ? 4 : 3;
}

static inline int np_cell_states(const np_recurrent_details *details)
{
    return details->cell == NP_CELL_LSTM ? 2 : 1;
}

static inline int np_cell_directions(const np_recurrent_details *details)
{
    return details->direction == NP_BIDIRECTIONAL ? 2 : 1;
}

/* As in ONNX with layout 0. Those after `r` may be NULL. */
typedef struct np_recurrent_inputs {
    np_value *x, *w, *r, *bias, *lengths, *states[2], *peepholes;
} np_recurrent_inputs;

typedef struct np_recurrent_results {
    np_value *sequence;  /* [T, D, B, H] */
    np_value *states[2]; /* [D, B, H] */
} np_recurrent_results;

/* The operands promote to a float type. f16 is computed in f32 throughout, and rounded once. */
np_recurrent_results np_recurrent(np_builder *b, np_recurrent_inputs in,
                                  np_recurrent_details details);

#endif
