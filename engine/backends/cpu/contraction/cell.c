#include "backends/cpu/contraction/cell.h"

#include "base/element.h"
#include "kernels/elementwise.h"
#include "kernels/maths.h"

/* A register, or the copies of a constant. */
typedef struct place {
    int index;
    void *constant;
} place;

/* Has one of the three kernels. With none it adds `a` times the weights of `gate` to `out`. */
typedef struct instruction {
    nk_map_kernel map;
    void (*f32)(float *out, const float *a, const float *b, int64_t count);
    void (*f64)(double *out, const double *a, const double *b, int64_t count);
    int gate;
    place out, operands[3];
} instruction;

struct np_cell_program {
    nk_block_kernel product;
    NP_LIST(instruction) instructions;
};

typedef struct writer {
    np_sink *sink;
    const np_recurrent_details *details;
    const np_gate_activation *activations;
    neap_type type;
    np_cell_program *program;
} writer;

static const place hidden = {NP_CELL_STATE}, memory = {NP_CELL_STATE + 1};
static const place spare = {NP_CELL_SPARE}, second_spare = {NP_CELL_SPARE + 1};

static place constant(const writer *w, double number)
{
    char *copies = np_region_bulk(w->sink->keep, NK_UNIFORM_BYTES);
    for (size_t at = 0; at < NK_UNIFORM_BYTES; at += neap_type_size(w->type)) {
        np_element_set_float(copies + at, w->type, number);
    }
    return (place){.constant = copies};
}

static void ternary(const writer *w, nk_opcode opcode, place out, place a, place b, place c)
{
    const nk_kernels *kernels = w->sink->context->kernels;
    nk_lane lane = nk_storage_lane((nk_storage)w->type);
    instruction next = {.out = out, .operands = {a, b, c}};
    next.map = kernels->elementwise->find(opcode, opcode == NK_LE ? NK_LANE_I32 : lane, lane);
    if (lane == NK_LANE_F32) {
        next.f32 = kernels->maths->f32[opcode];
    } else {
        next.f64 = kernels->maths->f64[opcode];
    }
    NP_PUSH(w->sink->keep, &w->program->instructions, next);
}

static void binary(const writer *w, nk_opcode opcode, place out, place a, place b)
{
    ternary(w, opcode, out, a, b, a);
}

static void unary(const writer *w, nk_opcode opcode, place out, place a)
{
    ternary(w, opcode, out, a, a, a);
}

static void add_product(const writer *w, place out, place a, int gate)
{
    instruction next = {.gate = gate, .out = out, .operands = {a, a, a}};
    NP_PUSH(w->sink->keep, &w->program->instructions, next);
}

static void clamp(const writer *w, place x, double low, double high)
{
    binary(w, NK_MAX, x, x, constant(w, low));
    binary(w, NK_MIN, x, x, constant(w, high));
}

/* x becomes max(x, 0) + factor * spare. */
static void add_to_positive_part(const writer *w, place x, double factor)
{
    binary(w, NK_MAX, x, x, constant(w, 0));
    ternary(w, NK_FMA, x, spare, constant(w, factor), x);
}

/* Works in place, and may overwrite `spare`. */
static void activate(const writer *w, place x, const np_gate_activation *f)
{
    switch ((np_gate_function)f->function) {
    case NP_GATE_SIGMOID:
        unary(w, NK_SIGMOID, x, x);
        break;
    case NP_GATE_TANH:
        unary(w, NK_TANH, x, x);
        break;
    case NP_GATE_RELU:
        binary(w, NK_MAX, x, x, constant(w, 0));
        break;
    case NP_GATE_AFFINE:
    case NP_GATE_HARD_SIGMOID:
        ternary(w, NK_FMA, x, x, constant(w, f->alpha), constant(w, f->beta));
        if (f->function == NP_GATE_HARD_SIGMOID) {
            clamp(w, x, 0, 1);
        }
        break;
    case NP_GATE_LEAKY_RELU:
    case NP_GATE_ELU:
        binary(w, NK_MIN, spare, x, constant(w, 0));
        if (f->function == NP_GATE_ELU) {
            unary(w, NK_EXPM1, spare, spare);
        }
        add_to_positive_part(w, x, f->alpha);
        break;
    case NP_GATE_THRESHOLDED_RELU:
        binary(w, NK_LE, spare, constant(w, f->alpha), x);
        ternary(w, NK_SELECT, x, spare, x, constant(w, 0));
        break;
    case NP_GATE_SCALED_TANH:
        binary(w, NK_MUL, x, x, constant(w, f->beta));
        unary(w, NK_TANH, x, x);
        binary(w, NK_MUL, x, x, constant(w, f->alpha));
        break;
    case NP_GATE_SOFTSIGN:
        unary(w, NK_ABS, spare, x);
        binary(w, NK_ADD, spare, spare, constant(w, 1));
        binary(w, NK_DIV, x, x, spare);
        break;
    case NP_GATE_SOFTPLUS:
        unary(w, NK_ABS, spare, x);
        unary(w, NK_NEG, spare, spare);
        unary(w, NK_EXP, spare, spare);
        unary(w, NK_LOG1P, spare, spare);
        add_to_positive_part(w, x, 1);
        break;
    }
}

static void open_gate(const writer *w, place gate, int activation)
{
    if (w->details->clip > 0) {
        clamp(w, gate, -w->details->clip, w->details->clip);
    }
    activate(w, gate, &w->activations[activation]);
}

static void open_lstm_gate(const writer *w, place gate)
{
    if (w->details->peepholes) {
        ternary(w, NK_FMA, gate, (place){NP_CELL_EXTRA + gate.index}, memory, gate);
    }
    open_gate(w, gate, 0);
}

static void write_lstm(const writer *w)
{
    const place input = {0}, output = {1}, forget = {2}, candidate = {3};
    for (int gate = 0; gate < 4; gate++) {
        add_product(w, (place){gate}, hidden, gate);
    }
    open_lstm_gate(w, input);
    if (w->details->input_forget) {
        binary(w, NK_SUB, forget, constant(w, 1), input);
    } else {
        open_lstm_gate(w, forget);
    }
    open_gate(w, candidate, 1);
    binary(w, NK_MUL, candidate, candidate, input);
    ternary(w, NK_FMA, memory, memory, forget, candidate);
    open_lstm_gate(w, output);
    unary(w, NK_BITCAST, hidden, memory);
    activate(w, hidden, &w->activations[2]);
    binary(w, NK_MUL, hidden, hidden, output);
}

static void write_gru(const writer *w)
{
    const place update = {0}, reset = {1}, candidate = {2};
    add_product(w, update, hidden, update.index);
    add_product(w, reset, hidden, reset.index);
    if (w->details->linear_before_reset) {
        unary(w, NK_BITCAST, second_spare, (place){NP_CELL_EXTRA});
        add_product(w, second_spare, hidden, candidate.index);
    }
    open_gate(w, reset, 0);
    open_gate(w, update, 0);
    if (w->details->linear_before_reset) {
        ternary(w, NK_FMA, candidate, reset, second_spare, candidate);
    } else {
        binary(w, NK_MUL, reset, reset, hidden);
        add_product(w, candidate, reset, candidate.index);
    }
    open_gate(w, candidate, 1);
    binary(w, NK_SUB, hidden, hidden, candidate);
    ternary(w, NK_FMA, hidden, hidden, update, candidate);
}

const np_cell_program *np_cell_compile(np_sink *sink, const np_recurrent_details *details, int side,
                                       neap_type type)
{
    np_cell_program *program = NP_NEW(sink->keep, np_cell_program, 1);
    nk_lane lane = nk_storage_lane((nk_storage)type);
    program->product = sink->context->kernels->contraction->kernels[NK_BLOCK_PRODUCT][lane];
    writer w = {sink, details, details->activations[side], type, program};
    if (details->cell == NP_CELL_LSTM) {
        write_lstm(&w);
    } else {
        write_gru(&w);
    }
    return program;
}

static nk_operand operand_at(const np_cell_frame *frame, place p)
{
    return p.constant ? (nk_operand){p.constant, 0}
                      : (nk_operand){np_cell_register(frame, p.index), 1};
}

void np_cell_run(const np_cell_program *program, const np_cell_frame *frame)
{
    nk_block product = frame->product;
    for (size_t i = 0; i < program->instructions.count; i++) {
        const instruction *next = &program->instructions.items[i];
        void *out = np_cell_register(frame, next->out.index);
        nk_operand a = operand_at(frame, next->operands[0]);
        if (next->map) {
            nk_operand b = operand_at(frame, next->operands[1]);
            nk_operand c = operand_at(frame, next->operands[2]);
            next->map(out, &a, &b, &c, frame->count, 0);
        } else if (next->f32) {
            next->f32(out, a.lanes, a.lanes, frame->count);
        } else if (next->f64) {
            next->f64(out, a.lanes, a.lanes, frame->count);
        } else {
            product.source = a.lanes;
            product.weights = (const char *)frame->product.weights + next->gate * frame->gate_bytes;
            product.result = out;
            program->product(&product);
        }
    }
}
