/* Expressions that are likely to be valid, and small graphs of them.
 *
 * In a formula, @ is the subject and $ is another value. % is 1 to 4, & is an odd integer, T! is a
 * type, and #[...] is a constant of that shape. <a|b> is one of the two. */
#include "mutators.h"

#include <inttypes.h>
#include <string.h>

typedef struct family {
    const char *input; /* that suits the formulas */
    const char *const *formulas;
    size_t count;
} family;

static const char *const any[] = {
    "@ <+|-|*|/|//|^> <$|$|p|%|0.5|H>",
    "where(@ ~= $, @, <$|0>)",
    "@ * p + $",
    "@ + $",
    "@ * reduce_max($)",
    "cast(@, T!)",
    "<relu|abs|exp|tanh|sigmoid|sqrt|floor|neg|gelu|to_float>(@)",
    "clip(@, -1, p)",
    "<sum|mean|reduce_max|reduce_min|reduce_l2|arg_max>(@, <0|-1|-1|1>, keepdims=<true|false>)",
    "@ - mean(@, -1, keepdims=true)",
    "<softmax|log_softmax|layer_normalization|normalize>(@)",
    "transpose(@)",
    "reshape(@, <[-1]|[-1, %]|[%, -1]|[0, -1]|[1, 0, -1, 1]>)",
    "flatten(@, <0|1|-1>)",
    "@[<::-1|1:|:-1|::%|%:|0|-1|None|:H // 2>]",
    "@[..., <::-1|1:|:%|::%|0|None>]",
    "@[:, <::-%|1:|0>]",
    "<concat|stack>([@, <$|@|-@>], <0|-1|1>)",
    "pad(@, [%, %], axes=[<0|-1>], mode=<constant|edge|reflect|wrap>)",
    "gather(@, <[0, -1]|0|[[1], [0]]|cast($, i32)>, <0|-1>, out_of_range=<clamp|wrap>)",
    "gather_elements(@, cast($, i64), <0|-1>, out_of_range=<clamp|wrap>)",
    "gather_nd(@, [[0], [%]])",
    "scatter_elements(@, cast($, i32), @, <0|-1>, reduction=<none|add|max>, out_of_range=wrap)",
    "scatter_nd(@, [[0]], @[:1])",
    "cum_sum(@, <0|-1>)",
    "top_k(@, %, <0|-1>)",
    "one_hot(cast(@, i32), %)",
    "split(@, axis=<0|-1>, num_outputs=%)",
    "expand(@[None], [%, 1, 1])",
    "histogram(@, %)",
    "compact(@, flatten(@)[:, 0] ~= 0)",
    "constant_of_shape(shape_of(@), p)",
    "@ + size(@)",
    "@ + range(0, W)",
    "@ + random_<uniform|normal>(shape_of(@))",
    "<hash|noise>(@)",
    "lut1d(@, #[%])",
    "lerp(@, $, p)",
    "dequantize_linear(quantize_linear(@, 0.02, cast(%, <u8|i8>)), 0.02)",
    "dynamic_quantize_linear(@)",
    "trilu(@, %)",
    "dot(@, $)",
    "<rfft|magnitude|irfft>(@)",
    "<dft|stft>(@[None, ..., None], %)",
};

static const char *const image[] = {
    "gaussian_blur(@, <0.3|1|2>, border=<reflect|edge|wrap|constant>)",
    "<box_blur|erode|dilate>(@, %)",
    "filter2d(@, #[<1|3|5>, <1|3|5>])",
    "<sobel|normal_map|luminance|premultiply|srgb_to_linear>(@)",
    "resize_image(@, [<%|H * 2|9>, <%|W // 2|W>])",
    "to_channels(@, %)",
    "lut3d(@, #[2, 2, 2, 3])",
    "sample(@, #[%, 2] * 3 - 1)",
    "sample(@, @[..., :2])",
    "from_float(@)",
    "@ * [1, p, 3]",
    "channels(@)",
    "tile(@, [%, %, 1])",
    "cross(@, $)",
    "@ * coordinates([H, W])[..., :1]",
    "transpose(@, [1, 0, 2])",
    "conv(@[None], #[<3|8>, 3, %, %], layout=nhwc, auto_pad=same_upper)[0]",
};

static const char *const network[] = {
    "conv(@, #[16, 16, 3, 3], #[16], pads=1)",
    "conv(@, #[<16|16|5|40>, 16, %, %], strides=%)",
    "conv(@, #[16, 1, <3, 3|5, 5|1, 2>], group=16, pads=%, dilations=<1|2>)",
    "conv(@, #[16, 16, 1, 1]) + @",
    "conv(@, #[16, 4, %, 1], group=4)",
    "conv(@, @[:, :, :%, :%])",
    "conv(@[:, :, 0], #[16, 16, %])",
    "conv(@[:, :, None], #[16, 16, 1, 2, %])",
    "conv_transpose(@, #[16, 16, %, %], strides=%)",
    "<max|average>_pool(@, [%, %], strides=%, auto_pad=<notset|same_lower>)",
    "<max|average>_pool(@, [%, %], strides=%, pads=<0|1>, ceil_mode=true)",
    "global_<max|average>_pool(@)",
    "batch_normalization(@, #[16], #[16], #[16], #[16])",
    "instance_normalization(@)",
    "group_normalization(@, num_groups=%)",
    "prelu(@, #[16, 1, 1])",
    "resize(@, scales=[1, 1, <2|0.5|1.7>, %], mode=<nearest|linear|cubic>)",
    "resize(@, [N, 16, %, W])",
    "<depth_to_space|space_to_depth>(@, 2)",
    "grid_sample(@, transpose(@[:, :2], [0, 2, 3, 1]))",
    "conv_integer(cast(@ * 50, <u8|i8>), cast(#[16, 16, %, %] * 200, <u8|i8>), pads=%)",
    "qlinear_conv(cast(@, u8), 0.1, 3, cast(#[16, 1, 3, 3] * 99, i8), p, 0, 2, 9, group=16)",
    "conv(dequantize_linear(cast(@, u8), p), dequantize_linear(cast(#[16, 16, 1, 1] * 9, i8), 2))",
    "transpose(@, <[0, 2, 3, 1]|[0, 1, 3, 2]>)",
};

static const char *const matrix[] = {
    "matmul(@, #[12, <12|12|1|33>]) + p",
    "matmul(@, transpose($))",
    "matmul(transpose(@), $)",
    "matmul(#[%, 1, 5, 12], transpose(@))",
    "matmul(@, #[12])",
    "gemm(@, #[12, 12], #[12], trans_b=true)",
    "matmul_integer(cast(@ * 50, <u8|i8>), cast(#[12, <12|17>] * 200, <u8|i8>))",
    "rms_normalization(@, #[12])",
    "qlinear_matmul(cast(@, i8), 0.1, 3, cast(#[12, 12] * 99, i8), p, 0, 2, 9)",
    "lstm(@[:, None], #[1, 12, 12], #[1, 12, 3], #[1, 24])",
    "gru(expand(@, [%, 1, 1]), #[1, 9, 12], #[1, 9, 3])",
    "lstm(@[None], #[2, 8, 12], #[2, 8, 2], direction=bidirectional)",
    "gru(@[:, None], #[1, 6, 12], #[1, 6, 2], sequence_lens=cast([%], i32), direction=reverse)",
};

static const char *const sound[] = {
    "biquad(@, <900|p|$ * 900>)",
    "biquad(@, coefficients=#[%, 6])",
    "fir(@, #[<%|20|%, 2>])",
    "envelope(@)",
    "smooth(<@|p>, like=@)",
    "delay(@, <0.0001|p / 9000|$>, 0.5, max=0.001)",
    "delay(@, frames=%)",
    "resample(@, %, %)",
    "blocks(@, graph=inner, size=<4|8|&>, hop=%)",
    "inner(@, gain=p)",
    "irfft(rfft(@, &))",
    "gain_to_db(@)",
    "stft(@[None], hann_window(8), %)",
    "@ * hamming_window(H)[:, None]",
    "dft(@[None], &)",
};

static const family families[] = {
    {"{type: <f32|f32|T!>, shape: <[H]|[H, W]|[N, H, W]|[%, W, %]|[N, %, H, W]|[]>}", any,
     COUNT(any)},
    {"{type: <f32|f32|u8|T!>, shape: [H, W, <3|3|3|%>]}", image, COUNT(image)},
    {"{type: <f32|f32|f32|T!>, shape: [<N|1>, 16, <H|5>, <W|6>]}", network, COUNT(network)},
    {"{type: <f32|f32|f32|T!>, shape: [H, 12]}", matrix, COUNT(matrix)},
    {"{type: <f32|f32|f32|T!>, shape: [H, <2|2|W>]}", sound, COUNT(sound)},
};

static void expand(draft *d, const char *formula, const char *subject, const char *other)
{
    for (const char *at = formula; *at; at++) {
        if (*at == '<') {
            char choices[128] = {0};
            size_t length = strcspn(at, ">");
            draft choice = {.seed = d->seed};
            append_choice(&choice, memcpy(choices, at + 1, length - 1));
            expand(d, choice.bytes, subject, other);
            at += length;
        } else if (*at == '#') {
            draft_append(d, "hash(coordinates(");
            char shape[64] = {0};
            size_t length = strcspn(at, "]");
            expand(d, memcpy(shape, at + 1, length), subject, other);
            draft_append(d, "), axis=-1)");
            at += length;
        } else if (at[1] == '!') {
            draft_append(d, "%s", neap_type_name(NEAP_BOOL + fuzz_pick(d->seed, NEAP_F64)));
            at++;
        } else if (*at == '%' || *at == '&') {
            draft_append(d, "%" PRId64,
                         *at == '&' ? odd_integer(d->seed) : 1 + (int64_t)fuzz_pick(d->seed, 4));
        } else {
            draft_append(d, "%s", *at == '@' ? subject : *at == '$' ? other : (char[]){*at, 0});
        }
    }
}

void append_argument(draft *d, const neap_parameter *parameter, const char *name)
{
    static const char *const by_kind[] = {
        [NEAP_OPERAND] = "<@|@|@|p|&|-0.5|nan|[]|[1, 2]|H>",
        [NEAP_OPERANDS] = "<[@]|[@, @]|[@, p, 1]|[]>",
        [NEAP_ATTRIBUTE_BOOL] = "<true|true|false>",
        [NEAP_ATTRIBUTE_INT] = "<&|&|%|H|-1>",
        [NEAP_ATTRIBUTE_FLOAT] = "<&|0.5|p|1e-30|1e30|inf|nan>",
        [NEAP_ATTRIBUTE_INTS] =
            "<&|%|[&]|[%, %]|[&, &]|[%, &, %]|[%, %, &, %]|[]|[H, W]|shape_of(@)>",
        [NEAP_ATTRIBUTE_FLOATS] = "<&|[0, 1]|[&, &]|[1, 1, p, &]|[nan, inf]|[]>",
        [NEAP_ATTRIBUTE_TYPE] = "T!",
        [NEAP_ATTRIBUTE_TEXT] = "\"a\"",
        [NEAP_ATTRIBUTE_SLICE] = "<\"&:&:&\"|[&]|[%, &]>",
        [NEAP_ATTRIBUTE_GRAPH] = "inner",
    };
    if (parameter->kind == NEAP_ATTRIBUTE_CHOICE) {
        append_choice(d, parameter->choices);
    } else if (parameter->kind == NEAP_ATTRIBUTE_CHOICES) {
        for (size_t i = 0, count = 1 + fuzz_pick(d->seed, 4); i < count; i++) {
            draft_append(d, i ? ", " : "[");
            append_choice(d, parameter->choices);
        }
        draft_append(d, "]");
    } else {
        expand(d, by_kind[parameter->kind], name, name);
    }
}

/* From the descriptor alone, so that every operation gets its turn. */
static void append_call(draft *d, const char *subject, const char *other)
{
    const neap_operation *operation = any_operation(d->seed);
    const neap_parameter *parameter;
    draft_append(d, "%s(", operation->name);
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)); i++) {
        if (i == 0 && parameter->kind == NEAP_OPERAND) {
            draft_append(d, "%s", subject);
        } else if (i == 0 || !parameter->fallback || fuzz_pick(d->seed, 4) == 0) {
            draft_append(d, "%s%s=", i ? ", " : "", parameter->name);
            append_argument(d, parameter, other);
        }
    }
    draft_append(d, ")");
}

static void append_from(draft *d, const family *from, const char *subject, const char *other)
{
    if (fuzz_pick(d->seed, 6) == 0) {
        append_call(d, subject, other);
    } else {
        expand(d, from->formulas[fuzz_pick(d->seed, from->count)], subject, other);
    }
}

void append_formula(draft *d, const char *subject, const char *other)
{
    append_from(d, fuzz_pick(d->seed, 2) ? families : &PICK(d->seed, families), subject, other);
}

void generate_graph(draft *d)
{
    const family *from = &PICK(d->seed, families);
    size_t count = 1 + fuzz_pick(d->seed, 6);
    d->size = 0;
    draft_append(d, "name: g%zu\ninputs:\n  a: ", fuzz_pick(d->seed, 100000));
    expand(d, from->input, "", "");
    if (fuzz_pick(d->seed, 4) == 0) { /* a state of the input's type and shape */
        draft input = *d;
        draft_append(d, "\nstate:\n  s: {next: %c, %s", (int)('a' + fuzz_pick(d->seed, 2)),
                     strchr(input.bytes, '{') + 1);
    }
    draft_append(d, "\nparams: {p: 1.5}\noutputs: [%c]\n%snodes:\n", (int)('a' + count),
                 from->formulas == sound ? "graphs: {inner: inner.yaml}\n" : "");
    for (size_t i = 0; i < count; i++) {
        char subject[] = {(char)('a' + i), 0};
        bool reads_state = strstr(d->bytes, "state:") && fuzz_pick(d->seed, 2);
        char other[] = {(char)(reads_state ? 's' : 'a' + fuzz_pick(d->seed, i + 1)), 0};
        draft_append(d, "  %c: ", (int)('b' + i));
        append_from(d, fuzz_pick(d->seed, 2) ? from : families, subject, other);
        draft_append(d, "\n");
    }
}
