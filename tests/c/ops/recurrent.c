#include "support/layers.h"

#include <math.h>
#include <string.h>

enum { MOST_UNITS = 450 };

typedef struct layer {
    bool lstm;
    neap_type type;
    int64_t steps, batch, inputs, units;
    const char *direction;
    bool variant; /* input_forget, or linear_before_reset */
    double clip;  /* 0 for a usual cell, which has no peepholes either */
    neap_arg x, w, r, bias, lengths, states[2], peepholes;
} layer;

/* One sequence in one direction. */
typedef struct walk {
    const layer *l;
    int64_t side, row, time;
    double states[2][MOST_UNITS];
} walk;

static int64_t gates_of(const layer *l)
{
    return (l->lstm ? 4 : 3) * l->units;
}

static double input_share(const walk *s, int gate, int64_t unit)
{
    const layer *l = s->l;
    int64_t line = gate * l->units + unit;
    double sum = element_at(l->bias, s->side * 2 * gates_of(l) + line);
    for (int64_t k = 0; k < l->inputs; k++) {
        sum += element_at(l->x, (s->time * l->batch + s->row) * l->inputs + k) *
               element_at(l->w, (s->side * gates_of(l) + line) * l->inputs + k);
    }
    return sum;
}

static double state_share(const walk *s, const double *hidden, int gate, int64_t unit)
{
    const layer *l = s->l;
    int64_t line = gate * l->units + unit;
    double sum = element_at(l->bias, (s->side * 2 + 1) * gates_of(l) + line);
    for (int64_t k = 0; k < l->units; k++) {
        sum += hidden[k] * element_at(l->r, (s->side * gates_of(l) + line) * l->units + k);
    }
    return sum;
}

static double clipped(const walk *s, double x)
{
    return s->l->clip > 0 ? fmax(-s->l->clip, fmin(x, s->l->clip)) : x;
}

static double sigmoid_gate(const walk *s, int gate, int64_t unit, double cell)
{
    double sum = input_share(s, gate, unit) + state_share(s, s->states[0], gate, unit);
    if (s->l->clip > 0) {
        sum += cell * element_at(s->l->peepholes, (s->side * 3 + gate) * s->l->units + unit);
    }
    return 1 / (1 + exp(-clipped(s, sum)));
}

static void step_lstm(const walk *s, walk *next)
{
    for (int64_t u = 0; u < s->l->units; u++) {
        double cell = s->states[1][u], input = sigmoid_gate(s, 0, u, cell);
        double forget = s->l->variant ? 1 - input : sigmoid_gate(s, 2, u, cell);
        double candidate = input_share(s, 3, u) + state_share(s, s->states[0], 3, u);
        next->states[1][u] = cell = forget * cell + input * tanh(clipped(s, candidate));
        next->states[0][u] = sigmoid_gate(s, 1, u, cell) * tanh(cell);
    }
}

static void step_gru(const walk *s, walk *next)
{
    const double *hidden = s->states[0];
    double reset[MOST_UNITS] = {0}, scaled[MOST_UNITS] = {0};
    for (int64_t u = 0; u < s->l->units; u++) {
        reset[u] = sigmoid_gate(s, 1, u, 0);
        scaled[u] = reset[u] * hidden[u];
    }
    for (int64_t u = 0; u < s->l->units; u++) {
        double share =
            s->l->variant ? reset[u] * state_share(s, hidden, 2, u) : state_share(s, scaled, 2, u);
        double candidate = tanh(clipped(s, input_share(s, 2, u) + share));
        double update = sigmoid_gate(s, 0, u, 0);
        next->states[0][u] = (1 - update) * candidate + update * hidden[u];
    }
}

static void follow(walk s, int64_t sides, double *sequence, double *const *last)
{
    const layer *l = s.l;
    int64_t first = (s.side * l->batch + s.row) * l->units;
    int64_t length = (int64_t)element_at(l->lengths, s.row);
    size_t bytes = (size_t)l->units * sizeof(double);
    for (int64_t u = 0; u < l->units; u++) {
        s.states[0][u] = element_at(l->states[0], first + u);
        s.states[1][u] = element_at(l->states[1], first + u);
    }
    for (int64_t i = 0; i < length; i++) {
        s.time = s.side == 1 || strcmp(l->direction, "reverse") == 0 ? length - 1 - i : i;
        walk before = s;
        (l->lstm ? step_lstm : step_gru)(&before, &s);
        memcpy(sequence + s.time * sides * l->batch * l->units + first, s.states[0], bytes);
        memcpy(last[0] + first, s.states[0], bytes);
        memcpy(last[1] + first, s.states[1], bytes);
    }
}

/* The recurrent weights are small, so that rounding errors fade instead of growing. */
static void fill_operands(layer *l, int64_t sides)
{
    l->x = random_of(SPEC(l->type, l->steps, l->batch, l->inputs));
    l->w = random_of(SPEC(l->type, sides, gates_of(l), l->inputs));
    l->r = run_op(OP("mul", random_of(SPEC(l->type, sides, gates_of(l), l->units)), FLOAT(0.125)))
               .items[0];
    l->bias = random_of(SPEC(l->type, sides, 2 * gates_of(l)));
    l->states[0] = random_of(SPEC(l->type, sides, l->batch, l->units));
    l->states[1] = random_of(SPEC(l->type, sides, l->batch, l->units));
    l->peepholes = random_of(SPEC(l->type, sides, 3 * l->units));
    double *lengths = new_values(SPEC(NEAP_I32, l->batch));
    for (int64_t i = 0; i < l->batch; i++) {
        lengths[i] = (double)(l->steps - i % (l->steps + 1));
    }
    l->lengths = tensor_from(SPEC(NEAP_I32, l->batch), lengths);
}

static void check_layer(layer l)
{
    int64_t sides = strcmp(l.direction, "bidirectional") == 0 ? 2 : 1;
    fill_operands(&l, sides);
    neap_spec all = SPEC(l.type, l.steps, sides, l.batch, l.units),
              one = SPEC(l.type, sides, l.batch, l.units);
    double *sequence = new_values(all), *last[] = {new_values(one), new_values(one)};
    for (int64_t i = 0; i < sides * l.batch; i++) {
        follow((walk){&l, i % sides, i / sides}, sides, sequence, last);
    }
    neap_arg y = tensor_from(all, sequence), h = tensor_from(one, last[0]),
             c = tensor_from(one, last[1]);
    neap_arg direction = NAMED("direction", TEXT(l.direction)),
             clip = NAMED("clip", l.clip > 0 ? FLOAT(l.clip) : LEFT_OUT);
    double tolerance = l.type == NEAP_F64 ? 1e-12 : 1e-5;
    if (l.lstm) {
        assert_op_near(OP("lstm", l.x, l.w, CONSTANT(l.r), l.bias, l.lengths, l.states[0],
                          l.states[1], l.clip > 0 ? l.peepholes : LEFT_OUT, direction, clip,
                          NAMED("input_forget", BOOL(l.variant))),
                       tolerance, y, h, c);
    } else {
        assert_op_near(OP("gru", l.x, CONSTANT(l.w), l.r, l.bias, l.lengths, l.states[0], direction,
                          clip, NAMED("linear_before_reset", BOOL(l.variant))),
                       tolerance, y, h);
    }
}

static void cells_match_the_reference(void **state)
{
    (void)state;
    static const char *const directions[] = {"forward", "reverse", "bidirectional"};
    static const int64_t units[] = {1, 4, 9, 17, 70};
    uint64_t seed = 3;
    for (int i = 0; i < 48; i++) {
        check_layer((layer){i % 2, i % 7 == 6 ? NEAP_F64 : NEAP_F32, random_between(&seed, 1, 4),
                            random_between(&seed, 1, 14), random_between(&seed, 1, 5), units[i % 5],
                            directions[i % 3], i / 2 % 2,
                            i < 12   ? 0.7
                            : i < 20 ? 100
                                     : 0});
    }
}

static void large_cells_are_cut_into_tasks(void **state)
{
    (void)state;
    check_layer((layer){true, NEAP_F32, 2, 2, 2, 390, "bidirectional", false, 0});
    check_layer((layer){false, NEAP_F32, 3, 1, 2, 450, "reverse", false, 0});
    check_layer((layer){false, NEAP_F32, 1, 14, 2, 449, "forward", true, 0});
    check_layer((layer){true, NEAP_F32, 0, 1, 2, 390, "forward", false, 0});
}

static void long_and_empty_sequences_work(void **state)
{
    (void)state;
    check_layer((layer){true, NEAP_F32, 700, 2, 2, 3, "reverse", false, 100});
    check_layer((layer){false, NEAP_F32, 120, 13, 2, 8, "bidirectional", true, 0});
    check_layer((layer){true, NEAP_F32, 0, 2, 2, 3, "forward", false, 100});
    check_layer((layer){true, NEAP_F32, 2, 0, 2, 3, "forward", false, 100});
    check_layer((layer){false, NEAP_F32, 2, 2, 0, 3, "forward", false, 100});
    check_layer((layer){false, NEAP_F32, 2, 2, 2, 0, "forward", false, 100});
}

/* With no weights but the candidate's, and a first activation that gives 0, a GRU gives g(x). */
static void check_activation(const char *name, double at_minus_two, double at_three)
{
    neap_arg x = TENSOR("f32[1, 2, 1]", -2, 3), w = TENSOR("f32[1, 3, 1]", 0, 0, 1),
             r = TENSOR("f32[1, 3, 1]", 0);
    assert_op_near(OP("gru", x, w, r, NAMED("activations", LIST(TEXT("relu"), TEXT(name))),
                      NAMED("activation_alpha", FLOAT(0.25)),
                      NAMED("activation_beta", FLOAT(0.375))),
                   1e-6, TENSOR("f32[1, 1, 2, 1]", at_minus_two, at_three));
}

static void activations_take_their_parameters(void **state)
{
    (void)state;
    check_activation("relu", 0, 3);
    check_activation("affine", -0.125, 1.125);
    check_activation("leaky_relu", -0.5, 3);
    check_activation("thresholded_relu", 0, 3);
    check_activation("scaled_tanh", 0.25 * tanh(-0.75), 0.25 * tanh(1.125));
    check_activation("hard_sigmoid", 0, 1);
    check_activation("elu", 0.25 * expm1(-2), 3);
    check_activation("softsign", -2.0 / 3, 0.75);
    check_activation("softplus", log1p(exp(-2)), log1p(exp(3)));
}

static void layout_1_puts_the_batch_first(void **state)
{
    (void)state;
    neap_arg x = RANDOM("f32[2, 3, 4]", -1, 1), w = RANDOM("f32[1, 15, 4]", -1, 1),
             r = RANDOM("f32[1, 15, 5]", -1, 1);
    op_results usual = run_op(OP("gru", run_op(OP("transpose", x, INTS(1, 0, 2))).items[0], w, r));
    assert_op(OP("gru", x, w, r, NAMED("layout", INT(1))),
              run_op(OP("transpose", usual.items[0], INTS(2, 0, 1, 3))).items[0],
              run_op(OP("transpose", usual.items[1], INTS(1, 0, 2))).items[0]);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 1, 1]"), w = COUNTING("f32[1, 3, 1]");
    assert_op_fails(OP("lstm", x, w, w), NEAP_ERROR_SHAPE, "must have the shape [1, 4, 1]");
    assert_op_fails(OP("gru", x, w, w, COUNTING("f32[1, 3]")), NEAP_ERROR_SHAPE,
                    "bias is f32[1, 3]");
    assert_op_fails(OP("gru", x, w, w, LEFT_OUT, TENSOR("i32[1]", 3)), NEAP_ERROR_RANGE, "3");
    assert_op_fails(OP("gru", x, w, w, LEFT_OUT, TENSOR("i32[1]", -1)), NEAP_ERROR_RANGE, "-1");
    assert_op_fails(OP("gru", x, w, w, NAMED("hidden_size", INT(2))), NEAP_ERROR_SHAPE,
                    "hidden_size is 2");
    assert_op_fails(OP("gru", x, w, w, NAMED("activations", LIST(TEXT("relu")))),
                    NEAP_ERROR_ARGUMENT, "must have 2");
    assert_op_fails(OP("gru", x, w, w, NAMED("clip", FLOAT(-1))), NEAP_ERROR_ARGUMENT,
                    "clip must be above 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_match_the_reference),
        cmocka_unit_test(large_cells_are_cut_into_tasks),
        cmocka_unit_test(long_and_empty_sequences_work),
        cmocka_unit_test(activations_take_their_parameters),
        cmocka_unit_test(layout_1_puts_the_batch_first),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
