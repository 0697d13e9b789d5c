/* Recurrent layers. */
#include "ir/recurrent.h"
#include "ops/registry.h"

/* How many of alpha and beta each function takes, and their defaults. */
static const struct {
    int count;
    double alpha, beta;
} parameters[NP_GATE_SOFTPLUS + 1] = {
    [NP_GATE_AFFINE] = {2, 1, 0},           [NP_GATE_LEAKY_RELU] = {1, 0.01},
    [NP_GATE_THRESHOLDED_RELU] = {1, 1},    [NP_GATE_SCALED_TANH] = {2, 1, 1},
    [NP_GATE_HARD_SIGMOID] = {2, 0.2, 0.5}, [NP_GATE_ELU] = {1, 1},
};

static double take(np_float_list *list, bool wanted, double fallback)
{
    if (!wanted || list->count == 0) {
        return fallback;
    }
    list->count--;
    return *list->items++;
}

static void read_activations(np_builder *b, np_call *call, np_recurrent_details *details)
{
    int each = np_cell_gates(details) - 1, count = each * np_cell_directions(details);
    np_int_list names = np_choices(call, "activations");
    if (names.count != 0 && names.count != count) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "activations has %d names, but must have %d: %d for each direction", names.count,
                count, each);
    }
    np_float_list alphas = np_floats(call, "activation_alpha"),
                  betas = np_floats(call, "activation_beta");
    for (int i = 0; i < count; i++) {
        int64_t usual = i % each == 0 ? NP_GATE_SIGMOID : NP_GATE_TANH;
        np_gate_activation *f = &details->activations[i / each][i % each];
        f->function = names.count ? names.items[i] : usual;
        f->alpha = take(&alphas, parameters[f->function].count > 0, parameters[f->function].alpha);
        f->beta = take(&betas, parameters[f->function].count > 1, parameters[f->function].beta);
    }
}

static np_recurrent_details read_details(np_builder *b, np_call *call)
{
    np_recurrent_details details = {.cell = call->op->variant,
                                    .direction = np_choice(call, "direction"),
                                    .clip = np_float(call, "clip")};
    if (np_given(call, "clip") && !(details.clip > 0)) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "clip must be above 0");
    }
    if (details.cell == NP_CELL_LSTM) {
        details.input_forget = np_bool(call, "input_forget");
    } else {
        details.linear_before_reset = np_bool(call, "linear_before_reset");
    }
    read_activations(b, call, &details);
    return details;
}

static bool batch_comes_first(np_builder *b, np_call *call)
{
    int64_t layout = np_int(call, "layout");
    if (layout != 0 && layout != 1) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "layout must be 0 or 1, not %lld", (long long)layout);
    }
    return layout == 1;
}

/* With the batch on the second axis. NULL if it was left out. */
static np_value *batched_operand(np_builder *b, np_call *call, const char *name)
{
    np_value *x = np_operand(call, name);
    if (!x) {
        return NULL;
    }
    np_expect_rank(b, x, name, 3, 3);
    return batch_comes_first(b, call) ? np_move_axis(b, x, 0, 1) : x;
}

static void yield_batched(np_builder *b, np_call *call, np_value *x)
{
    np_yield(call, batch_comes_first(b, call) ? np_move_axis(b, x, x->shape.rank - 2, 0) : x);
}

static void lower_recurrent(np_builder *b, np_call *call)
{
    np_recurrent_details details = read_details(b, call);
    np_recurrent_inputs in = {batched_operand(b, call, "x"),
                              np_operand(call, "w"),
                              np_operand(call, "r"),
                              np_operand(call, "bias"),
                              np_operand(call, "sequence_lens"),
                              {batched_operand(b, call, "initial_h")}};
    if (details.cell == NP_CELL_LSTM) {
        in.states[1] = batched_operand(b, call, "initial_c");
        in.peepholes = np_operand(call, "p");
    }
    np_recurrent_results results = np_recurrent(b, in, details);
    np_dim stated = np_size_of(call, "hidden_size");
    if (np_given(call, "hidden_size") && np_dim_surely_differ(b, stated, in.r->shape.dims[2])) {
        np_fail(b, NEAP_ERROR_SHAPE, "hidden_size is %s, but r is %s", np_dim_text(b, stated),
                np_value_text(b, in.r));
    }
    yield_batched(b, call, results.sequence);
    for (int i = 0; i < np_cell_states(&details); i++) {
        np_value *state = results.states[i];
        if (in.lengths) {
            /* A sequence without steps has no last state, and gives zeros. */
            state =
                np_where(b, np_unsqueeze(b, in.lengths, 1), state, np_scalar(b, state->type, 0));
        }
        yield_batched(b, call, state);
    }
}

#define OPERANDS(gates, order)                                                                  \
    NP_OPERAND("x", "The sequences: [steps, batch, inputs]."),                                  \
        NP_OPERAND("w", "The weights of x for the gates " order ": [directions, " gates         \
                        " * units, inputs]."),                                                  \
        NP_OPERAND("r",                                                                         \
                   "The weights of the hidden state: [directions, " gates " * units, units]."), \
        NP_OPERAND_OR("bias", NP_OPTIONAL,                                                      \
                      "The biases for w and then those for r: [directions, 2 * " gates          \
                      " * units]."),                                                            \
        NP_OPERAND_OR("sequence_lens", NP_OPTIONAL,                                             \
                      "The steps in each sequence: [batch]. Later steps give zeros."),          \
        NP_OPERAND_OR("initial_h", NP_OPTIONAL,                                                 \
                      "The first hidden state: [directions, batch, units]; zeros if left out.")

#define ATTRIBUTES(usual)                                                                        \
    NP_CHOICE("direction", NP_DIRECTION_NAMES, "forward", "Which way the steps are taken."),     \
        NP_INT("layout", "0",                                                                    \
               "With 1, the batch is the first axis of x, the states and the results."),         \
        NP_INT("hidden_size", NP_OPTIONAL, "The number of units, which is only checked."),       \
        NP_CHOICES("activations", NP_GATE_FUNCTION_NAMES, NP_OPTIONAL,                           \
                   "Replaces " usual ", in each direction."),                                    \
        NP_FLOATS("activation_alpha", NP_OPTIONAL,                                               \
                  "An alpha for each activation that takes one."),                               \
        NP_FLOATS("activation_beta", NP_OPTIONAL, "A beta for each activation that takes one."), \
        NP_FLOAT("clip", NP_OPTIONAL, "Bounds the magnitude of each gate before its activation.")

static const np_op ops[] = {
    {{"lstm",
      "A long short-term memory layer. Gives every hidden state, as [steps, directions, batch, "
      "units], and the last hidden and cell states.",
      "y|y_h|y_c"},
     lower_recurrent,
     NP_PARAMETERS(
         OPERANDS("4", "i, o, f and c"),
         NP_OPERAND_OR("initial_c", NP_OPTIONAL, "The first cell state, like initial_h."),
         NP_OPERAND_OR("p", NP_OPTIONAL,
                       "The peephole weights of the gates i, o and f: [directions, 3 * units]."),
         ATTRIBUTES("sigmoid, tanh, tanh"),
         NP_BOOL("input_forget", "false", "Makes the forget gate 1 less the input gate.")),
     NP_CELL_LSTM},
    {{"gru",
      "A gated recurrent layer. Gives every hidden state, as [steps, directions, batch, units], "
      "and the last one.",
      "y|y_h"},
     lower_recurrent,
     NP_PARAMETERS(
         OPERANDS("3", "z, r and h"), ATTRIBUTES("sigmoid, tanh"),
         NP_BOOL("linear_before_reset", "false",
                 "Applies the reset gate after the weights of the hidden state, as PyTorch does.")),
     NP_CELL_GRU},
};

NP_DEFINE_OPS(recurrent, ops);
