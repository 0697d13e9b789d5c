/* Calls every operation with extreme attributes, sizes and indices. Each call must work or give an
 * error; the sanitizers find what overflows on the way.
 *
 * usage: test_limits_extremes [ROUNDS [OPERATION]], which then prints each call before it is made
 */
#include "base/checked.h"
#include "base/text.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW " strides=1,1 pads=1,1,1,1 dilations=1,1"
#define SCALED(spec) " " spec " f32[] u8[]"

/* Calls that work, for the operations that refuse plain [4, 3] operands. Equal sizes vary together.
 */
static const char *const examples[][2] = {
    {"conv|conv_transpose", "f32[2,16,7,9] f32[16,16,3,3] f32[16]" WINDOW},
    {"conv|conv_transpose", "f32[1,4,7,9] f32[4,1,3,5] group=4" WINDOW},
    {"conv|conv_transpose", "f32[2,4,7] f32[4,4,1] strides=1"},
    {"conv_transpose", "f32[2,4,7,9] f32[4,5,3,3] strides=2,2 output_padding=1,1"},
    {"conv_integer", "u8[2,4,7,9] i8[5,4,3,3] u8[]" WINDOW},
    {"qlinear_conv", SCALED("u8[2,4,7,9]") SCALED("u8[5,4,3,3]") " f32[] u8[]" WINDOW},
    {"max_pool|average_pool", "f32[2,4,7,9] kernel_shape=3,3" WINDOW},
    {"global_max_pool|global_average_pool|instance_normalization", "f32[2,3,7,9]"},
    {"group_normalization", "f32[2,4,7] num_groups=4"},
    {"batch_normalization", "f32[2,4,7] f32[4] f32[4] f32[4] f32[4]"},
    {"matmul|gemm", "f32[4,3] f32[3,5]"},
    {"matmul", "f32[2,4,3] f32[2,3,5]"},
    {"matmul_integer", "u8[2,4,3] i8[3,5]"},
    {"qlinear_matmul", SCALED("u8[4,3]") SCALED("u8[3,5]") " f32[] u8[]"},
    {"quantize_linear", "f32[4,3] f32[3]"},
    {"dequantize_linear", "u8[4,6] f32[4,3] block_size=2"},
    {"lstm", "f32[5,3,7] f32[1,8,7] f32[1,8,2]"},
    {"gru", "f32[5,3,7] f32[1,6,7] f32[1,6,2]"},
    {"gather|gather_elements", "f32[4,3] i64[5,3]"},
    {"gather_nd", "f32[4,3,7] i64[5,2]"},
    {"scatter_elements", "f32[4,3] i64[5,3] f32[5,3]"},
    {"scatter_nd", "f32[4,3] i64[5,1] f32[5,3]"},
    {"where", "bool[4,3] f32[4,3] f32[3]"},
    {"compact", "f32[4,3] bool[4]"},
    {"reshape|expand|expect", "f32[4,3] shape=4,3"},
    {"unsqueeze", "f32[4,3] axes=1"},
    {"slice", "f32[4,3] starts=0,1 ends=4,3 axes=0,1 steps=1,1"},
    {"split", "f32[4,3] split=1,3"},
    {"split", "f32[4,3] num_outputs=2"},
    {"pad", "f32[4,3] pads=1,2,1,2"},
    {"depth_to_space|space_to_depth", "f32[3,4,6,8]"},
    {"range", "start=1 limit=9 delta=2"},
    {"resize", "f32[2,3,7,9] sizes=2,3,4,5"},
    {"resize", "f32[7,9] scales=2,2"},
    {"grid_sample", "f32[3,4,7,9] f32[3,5,6,2]"},
    {"sample", "f32[7,9,3] f32[5,2]"},
    {"dft", "f32[3,8,2]"},
    {"irfft|magnitude", "f32[5,3,2]"},
    {"stft", "f32[3,16,1] frame_step=2 frame_length=8"},
    {"biquad", "f32[9,3] cutoff=1000"},
    {"fir|lut1d", "f32[9,3] f32[5]"},
    {"lut3d", "f32[9,3] f32[5,5,5,3]"},
    {"delay", "f32[9,3] frames=5"},
    {"delay", "f32[9,3] f32[] max=1 rate=100"},
    {"resample", "f32[9,3] from=2 to=3"},
    {"histogram", "f32[4,3] range=0,1"},
    {"filter2d", "f32[7,9,4] f32[3,5]"},
    {"to_channels|premultiply|luminance|resize_image|gaussian_blur|box_blur|erode|dilate|sobel",
     "f32[7,9,4]"}};

#define POWER(n) (INT64_C(1) << (n))

static const int64_t integers[] = {0,
                                   1,
                                   2,
                                   3,
                                   -1,
                                   -2,
                                   65536,
                                   POWER(20) + 1,
                                   POWER(28),
                                   POWER(30),
                                   INT32_MAX,
                                   POWER(31),
                                   INT32_MIN,
                                   POWER(32),
                                   POWER(32) + 1,
                                   POWER(40),
                                   POWER(48) - 1,
                                   POWER(52),
                                   POWER(56),
                                   POWER(61),
                                   POWER(62) - 1,
                                   POWER(62),
                                   -POWER(62),
                                   INT64_MAX,
                                   INT64_MIN};
static const double floats[] = {0,   -0.0, 1e-320, 1e-30, 1e-9,     0.5,       -1,  1e3,
                                1e6, 3e9,  1e18,   1e30,  INFINITY, -INFINITY, NAN, 1e308};

#define PICK(seed, array) (array)[random_bits(seed) % NP_COUNT(array)]

enum { MOST_ARGUMENTS = 24, MOST_ITEMS = 4 };

typedef struct argument {
    neap_spec spec; /* of an input, if it has a type */
    bool is_constant;
    int count;
    neap_arg items[MOST_ITEMS];
    char word[32];
} argument;

typedef struct call {
    const neap_operation *operation;
    int count;
    argument arguments[MOST_ARGUMENTS];
    int64_t fill; /* of integer inputs */
    bool is_ranged;
} call;

static int rounds = 40;
static const char *only;
static bool is_verbose;

static const neap_parameter *parameter_at(const call *c, int at)
{
    return neap_operation_parameter(c->operation, (size_t)at);
}

static void read_token(call *c, const char *token, int *operands)
{
    size_t length = strcspn(token, "[=");
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)length, token);
    bool is_input = token[length] == '[';
    int at = is_input ? (*operands)++ : 0;
    while (!is_input && strcmp(parameter_at(c, at)->name, name) != 0) {
        at++;
    }
    argument *a = &c->arguments[at];
    *a = (argument){{is_input ? neap_type_parse(name) : NEAP_NO_TYPE}};
    for (char *end = (char *)token + length; *end && strchr("[=,", *end) && end[1] != ']';) {
        int64_t number = strtoll(end + 1, &end, 10);
        if (is_input) {
            a->spec.shape[a->spec.rank++] = number;
        } else {
            a->items[a->count++] = neap_arg_int(number);
        }
    }
}

static call plain_call(const neap_operation *operation, neap_type type, const char *example)
{
    call c = {operation};
    for (const neap_parameter *p; (p = parameter_at(&c, c.count)); c.count++) {
        argument *a = &c.arguments[c.count];
        if (p->fallback) {
            continue;
        }
        if (p->kind <= NEAP_OPERANDS) {
            a->spec = (neap_spec){type, 2, {4, 3}};
        } else if (p->kind == NEAP_ATTRIBUTE_TYPE || p->kind == NEAP_ATTRIBUTE_CHOICE) {
            const char *word = p->choices ? p->choices : "u8";
            snprintf(a->word, sizeof a->word, "%.*s", (int)strcspn(word, "|"), word);
        } else {
            a->count = p->kind == NEAP_ATTRIBUTE_INTS ? 2 : 1;
            a->items[0] = a->items[1] = neap_arg_int(2);
        }
    }
    int operands = 0;
    for (example += strspn(example, " "); *example; example += strspn(example, " ")) {
        read_token(&c, example, &operands);
        example += strcspn(example, " ");
    }
    return c;
}

static void change_argument(call *c, uint64_t *seed)
{
    int at = (int)random_between(seed, 0, c->count - 1);
    const neap_parameter *p = parameter_at(c, at);
    argument *a = &c->arguments[at];
    if (a->spec.type) {
        a->is_constant = !a->is_constant;
        c->fill = PICK(seed, integers);
    } else if (p->choices) {
        const char *word = p->choices;
        for (uint64_t skips = random_bits(seed) % 12; skips > 0; skips--) {
            word = strchr(word, '|') ? strchr(word, '|') + 1 : p->choices;
        }
        snprintf(a->word, sizeof a->word, "%.*s", (int)strcspn(word, "|"), word);
    } else if (p->kind == NEAP_ATTRIBUTE_TYPE) {
        snprintf(a->word, sizeof a->word, "%s",
                 neap_type_name((neap_type)random_between(seed, NEAP_BOOL, NEAP_F64)));
    } else {
        bool is_list = p->kind == NEAP_ATTRIBUTE_INTS || p->kind == NEAP_ATTRIBUTE_FLOATS;
        bool is_float = p->kind == NEAP_ATTRIBUTE_FLOAT || p->kind == NEAP_ATTRIBUTE_FLOATS ||
                        (p->kind == NEAP_OPERAND && random_bits(seed) % 2);
        neap_arg value = p->kind == NEAP_ATTRIBUTE_BOOL ? neap_arg_bool(random_bits(seed) % 2)
                         : is_float                     ? neap_arg_float(PICK(seed, floats))
                                                        : neap_arg_int(PICK(seed, integers));
        bool is_new = a->count == 0;
        a->count = is_new ? 1 + (is_list && random_bits(seed) % 2) : a->count;
        for (int i = 0; i < a->count; i++) {
            a->items[i] = is_new || a->count == 1 || random_bits(seed) % 2 ? value : a->items[i];
        }
    }
}

static void change_size(call *c, uint64_t *seed)
{
    const neap_spec *model = &c->arguments[random_between(seed, 0, c->count > 1)].spec;
    int64_t from = model->rank ? model->shape[random_between(seed, 0, model->rank - 1)] : -1;
    int64_t to = random_bits(seed) % 4 ? np_most(PICK(seed, integers), 0) : 0;
    for (int at = 0; at < c->count; at++) {
        neap_spec *spec = &c->arguments[at].spec;
        for (int axis = 0; axis < spec->rank; axis++) {
            spec->shape[axis] = spec->shape[axis] == from ? to : spec->shape[axis];
        }
    }
    c->is_ranged = random_bits(seed) % 4 == 0;
}

static void print_call(const call *c)
{
    printf("%s, fill %lld%s:", c->operation->name, (long long)c->fill,
           c->is_ranged ? ", ranged" : "");
    for (int at = 0; at < c->count; at++) {
        const argument *a = &c->arguments[at];
        char text[NEAP_SPEC_TEXT];
        if (a->spec.type || a->count || a->word[0]) {
            printf(" %s=%s%s", parameter_at(c, at)->name, a->is_constant ? "constant " : "",
                   a->spec.type ? neap_spec_format(&a->spec, text, sizeof text) : a->word);
        }
        for (const neap_arg *item = a->items; item < a->items + a->count; item++) {
            if (item->kind == NEAP_ARG_FLOAT) {
                printf("%g,", item->as.number);
            } else {
                printf("%lld,", (long long)(item->kind == NEAP_ARG_INT ? item->as.integer
                                                                       : item->as.boolean));
            }
        }
    }
    printf("\n");
    fflush(stdout);
}

typedef struct attempt {
    neap_graph *graph;
    neap_tensor *tensors[MOST_ARGUMENTS];
    int count; /* of inputs */
    neap_tensor *inputs[MOST_ARGUMENTS];
    neap_spec least[MOST_ARGUMENTS], most[MOST_ARGUMENTS];
    bool can_run;
    neap_arg pair[2];
    neap_error error;
} attempt;

static neap_status add_operand(attempt *t, const call *c, int at, neap_arg *arg)
{
    const argument *a = &c->arguments[at];
    neap_tensor **tensor = &t->tensors[at];
    neap_tensor_create(neap_graph_context(t->graph), &a->spec, tensor, NULL);
    for (int64_t i = 0; *tensor && i < np_least(neap_tensor_count(*tensor), 1024); i++) {
        neap_tensor_set_int(*tensor, i, c->fill + (c->fill == 0), NULL);
    }
    if (a->is_constant && *tensor) {
        *arg = neap_arg_tensor(*tensor);
        return NEAP_OK;
    }
    neap_pattern pattern = {NEAP_TYPE_BIT(a->spec.type), a->spec.rank};
    char names[NEAP_MAX_RANK][24];
    t->least[t->count] = t->most[t->count] = a->spec;
    for (int axis = 0; axis < pattern.rank; axis++) {
        int64_t size = a->spec.shape[axis];
        snprintf(names[axis], sizeof names[axis], "n%lld", (long long)size);
        pattern.shape[axis] =
            (neap_dimension){size, c->is_ranged && size > 16 ? names[axis] : NULL};
        t->least[t->count].shape[axis] = pattern.shape[axis].name ? 16 : size;
    }
    t->inputs[t->count++] = *tensor;
    t->can_run = t->can_run && *tensor;
    *arg = neap_arg_of(NEAP_ARG_VALUE);
    return neap_graph_input(t->graph, parameter_at(c, at)->name, &pattern, NULL, &arg->as.value,
                            &t->error);
}

static neap_status build(attempt *t, const call *c)
{
    neap_arg args[MOST_ARGUMENTS] = {0};
    neap_status status = NEAP_OK;
    for (int at = 0; status == NEAP_OK && at < c->count; at++) {
        const argument *a = &c->arguments[at];
        if (a->spec.type) {
            status = add_operand(t, c, at, &args[at]);
        } else if (a->word[0] || a->count) {
            args[at] = a->word[0]      ? neap_arg_text(a->word)
                       : a->count == 1 ? a->items[0]
                                       : neap_arg_list(a->items, (size_t)a->count);
        }
        if (a->spec.type && parameter_at(c, at)->kind == NEAP_OPERANDS) {
            t->pair[0] = t->pair[1] = args[at];
            args[at] = neap_arg_list(t->pair, 2);
        }
    }
    neap_values results = {0};
    status = status ? status
                    : neap_graph_add(t->graph, c->operation->name, args, (size_t)c->count, NULL,
                                     &results, &t->error);
    for (size_t i = 0; status == NEAP_OK && i < results.count && i < MOST_ITEMS; i++) {
        status = neap_graph_output(t->graph, (char[]){(char)('a' + i), 0}, results.items[i], NULL,
                                   &t->error);
    }
    return status;
}

/* Inputs that are too large to exist are only prepared for. */
static neap_status try_call(neap_context *context, const call *c)
{
    if (is_verbose) {
        print_call(c);
    }
    attempt t = {.can_run = true};
    neap_pipeline *pipeline = NULL;
    neap_tensor *outputs[MOST_ITEMS] = {0};
    neap_status status = neap_graph_create(context, &t.graph, &t.error);
    status = status ? status : build(&t, c);
    status = status ? status : neap_pipeline_create(t.graph, NULL, &pipeline, &t.error);
    status =
        status ? status : neap_pipeline_prepare_range(pipeline, t.least, t.most, NULL, &t.error);
    status =
        status || !t.can_run ? status : neap_pipeline_run(pipeline, t.inputs, outputs, &t.error);
    assert_true(status == NEAP_OK || (t.error.code == status && t.error.message[0]));
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        neap_tensor_release(t.tensors[i]);
        neap_tensor_release(i < MOST_ITEMS ? outputs[i] : NULL);
    }
    neap_pipeline_release(pipeline);
    neap_graph_release(t.graph);
    return status;
}

/* Returns whether the call worked as it was. */
static bool sweep(neap_context *context, neap_context *hurried, call plain, uint64_t seed)
{
    if (try_call(context, &plain) != NEAP_OK) {
        return false;
    }
    /* Operations without attributes share their code. */
    for (int round = 0; round < (plain.count > 2 ? rounds : rounds / 5); round++) {
        call changed = plain;
        for (int64_t changes = random_between(&seed, 1, 4); changes > 0; changes--) {
            (random_bits(&seed) % 3 ? change_argument : change_size)(&changed, &seed);
        }
        try_call(hurried, &changed);
    }
    return true;
}

static void every_operation_survives_extremes(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = NULL, *hurried = NULL;
    neap_context_options options = {sizeof options, .threads = 2, .memory_limit = 8 << 20};
    assert_ok(neap_context_create(&options, &context, &error));
    neap_derive_options rules = {sizeof rules, .time_limit_ms = 20};
    assert_ok(neap_context_derive(context, &rules, &hurried, &error));
    for (size_t i = 0; i < neap_operation_count(); i++) {
        const neap_operation *op = neap_operation_at(i);
        bool works = (only && strcmp(only, op->name) != 0) || strcmp(op->name, "blocks") == 0;
        for (size_t k = 0; (!only || strcmp(only, op->name) == 0) && k < NP_COUNT(examples); k++) {
            if (np_word_index(examples[k][0], op->name) >= 0) {
                works = sweep(context, hurried, plain_call(op, NEAP_F32, examples[k][1]), i + k);
                assert_true(works);
            }
        }
        static const neap_type types[] = {NEAP_F32, NEAP_I64, NEAP_U8, NEAP_BOOL};
        for (size_t k = 0; !works && k < NP_COUNT(types); k++) {
            works = sweep(context, hurried, plain_call(op, types[k], ""), i);
        }
        if (!works) {
            fail_msg("%s needs an example", op->name);
        }
    }
    neap_context_release(hurried);
    neap_context_release(context);
}

int main(int argc, char **argv)
{
    is_verbose = argc > 1;
    rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : rounds;
    only = argc > 2 ? argv[2] : NULL;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_survives_extremes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
