/* Another graph, run on overlapping frames of a stream. */
#include "ops/audio.h"

#include "graph/graph.h"

enum { LARGEST_FRAME = 1 << 24 };

typedef struct framing {
    const neap_graph *graph;
    np_blocks_details details;
    bool drops_channel; /* the graph takes [size], and the signal is [frames, 1] */
} framing;

static framing framing_of(np_builder *b, np_call *call)
{
    framing f = {np_argument(call, "graph").as.graph, {.size = np_int(call, "size")}};
    f.details.hop = np_given(call, "hop") ? np_int(call, "hop") : f.details.size;
    if (f.details.hop < 1 || f.details.hop > f.details.size || f.details.size > LARGEST_FRAME) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "size is %lld and hop is %lld, but 1 <= hop <= size <= 2^24 must hold",
                (long long)f.details.size, (long long)f.details.hop);
    }
    const np_port_list *ports = f.graph->ports;
    if (ports[NEAP_INPUTS].count != 1 || ports[NEAP_OUTPUTS].count != 1) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "the graph must have one input and one output, but has %zu and %zu; keep anything "
                "else in its state",
                ports[NEAP_INPUTS].count, ports[NEAP_OUTPUTS].count);
    }
    return f;
}

static np_shape frame_shape(np_builder *b, const framing *f, const np_value *x)
{
    np_shape shape = x->shape;
    shape.rank -= f->drops_channel;
    shape.dims[0] = np_dim_of(f->details.size);
    const neap_pattern *wanted = &f->graph->ports[NEAP_INPUTS].items[0]->pattern;
    bool fits = wanted->rank == NEAP_ANY_RANK || wanted->rank == shape.rank;
    for (int axis = 0; fits && axis < wanted->rank; axis++) {
        const neap_dimension *size = &wanted->shape[axis];
        fits = size->name || size->size == NEAP_ANY_SIZE ||
               !np_dim_surely_differ(b, shape.dims[axis], np_dim_of(size->size));
    }
    if (!fits || (wanted->types && !(wanted->types & NEAP_TYPE_BIT(x->type)))) {
        char text[512];
        np_fail(b, fits ? NEAP_ERROR_TYPE : NEAP_ERROR_SHAPE,
                "a frame is %s%s, but the graph takes %s", neap_type_name(x->type),
                np_shape_text(b, &shape), neap_pattern_format(wanted, text, sizeof text));
    }
    return shape;
}

/* What the graph gives for a frame. Before there is a plan, that is known only if it is fixed. */
static neap_spec plan_frames(np_builder *b, framing *f, const np_value *x)
{
    const np_shape frame = frame_shape(b, f, x);
    if (b->plan_inner) {
        neap_spec input = {x->type, frame.rank};
        for (int axis = 0; axis < frame.rank; axis++) {
            input.shape[axis] = np_dim_fixed(b, frame.dims[axis]);
        }
        f->details.plan = b->plan_inner(b, f->graph, &input);
        return b->inner.outputs[0];
    }
    const neap_value *result = f->graph->ports[NEAP_OUTPUTS].items[0]->value;
    if (result->certainty != NP_CERTAIN) {
        np_defer(b);
    }
    neap_spec output = {result->type, result->shape.rank};
    for (int axis = 0; axis < output.rank; axis++) {
        if (!np_dim_is_number(result->shape.dims[axis])) {
            np_defer(b);
        }
        output.shape[axis] = result->shape.dims[axis].code;
    }
    return output;
}

/* Adds the given params to the operands, and returns how many those then are. */
static int add_params(np_builder *b, np_call *call, const framing *f, np_value **operands)
{
    const np_value_list given = np_operands(call, "params");
    if ((size_t)given.count > f->graph->ports[NEAP_PARAMS].count) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "params has %d values, but the graph has %zu params",
                given.count, f->graph->ports[NEAP_PARAMS].count);
    }
    void *ports;
    operands[NP_BLOCKS_PORTS] =
        np_new_constant(b, NEAP_I64, &(np_shape){1, {np_dim_of(given.count + 1)}}, &ports);
    int count = 0;
    for (int i = 0; i < given.count; i++) {
        const neap_port *port = f->graph->ports[NEAP_PARAMS].items[i];
        const neap_spec *spec = &port->initial->spec;
        if (!given.items[i]) {
            continue;
        }
        const np_shape shape = np_shape_of(b, spec->rank, spec->shape);
        if (given.items[i]->shape.rank > shape.rank) {
            np_fail(b, NEAP_ERROR_SHAPE, "the param '%s' has the shape %s, but got %s", port->name,
                    np_shape_text(b, &shape), np_value_text(b, given.items[i]));
        }
        double number;
        if (np_is_uniform(given.items[i], &number)) {
            np_check(b->trap, np_param_check(port, number, b->trap->error));
        }
        ((int64_t *)ports)[count] = i;
        operands[NP_BLOCKS_PARAMS + count++] =
            np_broadcast(b, np_fit(b, given.items[i], spec->type), &shape);
    }
    return NP_BLOCKS_PARAMS + count;
}

static void lower_blocks(np_builder *b, np_call *call)
{
    framing f = framing_of(b, call);
    /* Said first, since a host may ask before there is a plan, and the rest may have to wait. */
    b->latency = f.details.size - 1 + f.graph->ports[NEAP_OUTPUTS].items[0]->value->latency;
    np_value *signal = np_operand(call, "x");
    np_expect_rank(b, signal, "x", 1, NEAP_MAX_RANK);
    f.drops_channel = f.graph->ports[NEAP_INPUTS].items[0]->pattern.rank == 1 &&
                      signal->shape.rank == 2 &&
                      np_dim_equal(b, signal->shape.dims[1], np_dim_of(1));
    const neap_spec result = plan_frames(b, &f, signal);
    const bool adds_up = result.type == NEAP_F32 || result.type == NEAP_F64;
    if (!adds_up || result.rank < 1 || result.shape[0] != f.details.size) {
        char text[NEAP_SPEC_TEXT];
        np_fail(b, adds_up ? NEAP_ERROR_SHAPE : NEAP_ERROR_TYPE,
                "the graph gives %s, but must give %lld frames of f32 or f64",
                neap_spec_format(&result, text, sizeof text), (long long)f.details.size);
    }
    np_value *x = np_as_frames(b, signal);
    const np_dim size = np_dim_of(f.details.size);
    const np_dim width = np_dim_of(np_product(result.shape + 1, result.rank - 1));
    const int64_t words = NP_BLOCKS_HEADER + (int64_t)(b->inner.state_bytes / sizeof(int64_t));
    np_value **operands =
        NP_NEW(b->region, np_value *, NP_BLOCKS_PARAMS + f.graph->ports[NEAP_PARAMS].count);
    operands[NP_BLOCKS_SIGNAL] = x;
    operands[NP_BLOCKS_HISTORY] = np_history(b, x->type, &(np_shape){2, {size, x->shape.dims[1]}});
    operands[NP_BLOCKS_PENDING] = np_state(b, result.type, &(np_shape){2, {size, width}});
    operands[NP_BLOCKS_MEMORY] = np_state(b, NEAP_I64, &(np_shape){1, {np_dim_of(words)}});
    np_update(b, operands[NP_BLOCKS_HISTORY], x);
    const int count = add_params(b, call, &f, operands);
    np_value *y = np_emit(b, NP_BLOCKS, result.type, &(np_shape){2, {x->shape.dims[0], width}},
                          operands, count, &f.details, sizeof f.details);
    np_shape shape = np_shape_of(b, result.rank, result.shape);
    shape.dims[0] = x->shape.dims[0];
    if (b->plan_inner) {
        b->latency = f.details.size - 1 + b->inner.latency;
    }
    np_yield(call, f.drops_channel && result.rank == 1 ? y : np_reshape(b, y, &shape));
}

static const np_op ops[] = {
    {{"blocks", "Runs another graph, state included, on overlapping frames of a stream, and adds "
                "up the results. They come size - 1 frames late."},
     lower_blocks,
     NP_PARAMETERS(
         NP_SIGNAL,
         {"graph", NEAP_ATTRIBUTE_GRAPH, NP_REQUIRED, NULL,
          "With one input and one output, each of size frames. It applies any window."},
         NP_INT("size", NP_REQUIRED, "The frames that the graph takes at a time."),
         NP_INT("hop", NP_OPTIONAL, "The frames from one run to the next; by default size."),
         {"params", NEAP_OPERANDS, NP_OPTIONAL, NULL,
          "Values for the graph's params, in order. Each can also go by its own name."}),
     .keeps_state = true},
};

NP_DEFINE_OPS(audio_blocks, ops);
