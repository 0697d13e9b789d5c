#include "ir/recurrent.h"

#include "ir/maps.h"
#include "ir/matmul.h"
#include "ir/views.h"

typedef struct sizes {
    np_dim steps, batch, inputs, directions, units;
    np_dim gates; /* of all the units in one direction */
} sizes;

/* Checks an operand. One that was left out becomes zeros of the type. */
static np_value *expect(np_builder *b, np_value *x, const char *name, neap_type type,
                        np_shape shape)
{
    if (!x) {
        return np_broadcast(b, np_scalar(b, type, 0), &shape);
    }
    bool fits = x->shape.rank == shape.rank;
    for (int i = 0; fits && i < shape.rank; i++) {
        fits = !np_dim_surely_differ(b, x->shape.dims[i], shape.dims[i]);
    }
    if (!fits) {
        np_fail(b, NEAP_ERROR_SHAPE, "%s is %s, but must have the shape %s", name,
                np_value_text(b, x), np_shape_text(b, &shape));
    }
    return np_cast(b, x, type);
}

static neap_type result_type(const np_recurrent_inputs *in)
{
    np_value *values[] = {in->x,         in->w,         in->r,        in->bias,
                          in->states[0], in->states[1], in->peepholes};
    int count = 0;
    for (size_t i = 0; i < NP_COUNT(values); i++) {
        values[count] = values[i];
        count += values[i] != NULL;
    }
    return np_fraction_type(np_common_type(values, count));
}

static np_value *lengths_of(np_builder *b, np_value *given, const sizes *n)
{
    np_shape shape = {1, {n->batch}};
    if (!given) {
        return np_broadcast(b, np_size(b, n->steps), &shape);
    }
    if (!np_type_is_integer(given->type)) {
        np_fail(b, NEAP_ERROR_TYPE, "sequence_lens must hold integers, not %s",
                np_value_text(b, given));
    }
    return expect(b, given, "sequence_lens", NEAP_I64, shape);
}

/* The two biases of each gate as one. That which the reset gate scales stays apart, in `extra`. */
static np_value *join_biases(np_builder *b, np_value *bias, const sizes *n, bool reset_scales_one,
                             np_value **extra)
{
    np_value *joined = np_slice(b, bias, 1, np_dim_of(0), n->gates, 1);
    np_value *second = np_slice(b, bias, 1, n->gates, n->gates, 1);
    if (reset_scales_one) {
        np_dim others = np_dim_sub(b, n->gates, n->units);
        *extra = np_slice(b, second, 1, others, n->units, 1);
        np_value *parts[] = {np_slice(b, second, 1, np_dim_of(0), others, 1),
                             np_broadcast(b, np_scalar(b, bias->type, 0), &(*extra)->shape)};
        second = np_concat(b, parts, 2, 1);
    }
    return np_add(b, joined, second);
}

/* One product serves every step and both directions. */
static np_value *weigh_input(np_builder *b, np_value *x, np_value *w, np_value *bias,
                             const sizes *n)
{
    np_dim columns = np_dim_mul(b, n->directions, n->gates);
    np_value *rows = np_reshape(b, w, &(np_shape){2, {columns, n->inputs}});
    return np_matmul(b, x, np_move_axis(b, rows, 0, 1),
                     np_reshape(b, bias, &(np_shape){1, {columns}}));
}

static np_recurrent_results take_apart(np_builder *b, np_value *packed, const sizes *n, int states,
                                       neap_type type)
{
    np_recurrent_results results = {0};
    results.sequence = np_cast(b, np_slice(b, packed, 0, np_dim_of(0), n->steps, 1), type);
    for (int i = 0; i < states; i++) {
        np_dim position = np_dim_add(b, n->steps, np_dim_of(i));
        results.states[i] = np_cast(b, np_pick(b, packed, 0, position), type);
    }
    return results;
}

np_recurrent_results np_recurrent(np_builder *b, np_recurrent_inputs in,
                                  np_recurrent_details details)
{
    np_expect_rank(b, in.x, "x", 3, 3);
    np_expect_rank(b, in.r, "r", 3, 3);
    sizes n = {in.x->shape.dims[0], in.x->shape.dims[1], in.x->shape.dims[2],
               np_dim_of(np_cell_directions(&details)), in.r->shape.dims[2]};
    n.gates = np_dim_mul(b, n.units, np_dim_of(np_cell_gates(&details)));
    neap_type type = result_type(&in), wide = np_working_type(type);
    int states = np_cell_states(&details);
    details.peepholes = in.peepholes != NULL;

    np_value *r = expect(b, in.r, "r", wide, (np_shape){3, {n.directions, n.gates, n.units}});
    np_value *w = expect(b, in.w, "w", wide, (np_shape){3, {n.directions, n.gates, n.inputs}});
    np_value *bias = expect(b, in.bias, "bias", wide,
                            (np_shape){2, {n.directions, np_dim_add(b, n.gates, n.gates)}});
    np_dim extras = np_dim_mul(b, n.units, np_dim_of(details.cell == NP_CELL_LSTM ? 3 : 1));
    np_value *extra = expect(b, in.peepholes, "p", wide, (np_shape){2, {n.directions, extras}});
    bias = join_biases(b, bias, &n, details.linear_before_reset, &extra);

    np_value *operands[NP_RECURRENT_STATE + 2] = {
        [NP_RECURRENT_INPUT] = weigh_input(b, np_cast(b, in.x, wide), w, bias, &n),
        [NP_RECURRENT_WEIGHTS] = r,
        [NP_RECURRENT_EXTRA] = extra,
        [NP_RECURRENT_LENGTHS] = lengths_of(b, in.lengths, &n)};
    for (int i = 0; i < states; i++) {
        operands[NP_RECURRENT_STATE + i] =
            expect(b, in.states[i], i ? "initial_c" : "initial_h", wide,
                   (np_shape){3, {n.directions, n.batch, n.units}});
    }
    np_shape shape = {4,
                      {np_dim_add(b, n.steps, np_dim_of(states)), n.batch, n.directions, n.units}};
    np_value *packed = np_emit(b, NP_RECURRENT, wide, &shape, operands, NP_RECURRENT_STATE + states,
                               &details, sizeof details);
    return take_apart(b, np_move_axis(b, packed, 2, 1), &n, states, type);
}
