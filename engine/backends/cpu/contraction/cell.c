#include "backends/cpu/contraction/cell.h"

#include "base/element.h"
#include "kernels/elementwise.h"
#include "kernels/maths.h"

/* The parts of nk_cell. */
typedef enum area { SUMS, INPUT, EXTRA, HIDDEN, MEMORY, HELD, PENDING, AREAS } area;

/* One gate's units in an area, or the copies of a constant. */
typedef struct place {
    area area;
    int gate;
    void *constant;
} place;

/* Has one of the three kernels. */
typedef struct instruction {
    nk_map_kernel map;
    void (*f32)(float *out, const float *a, const float *b, int64_t count);
    void (*f64)(double *out, const double *a, const double *b, int64_t count);
    place out, operands[3];
} instruction;

typedef struct np_cell_program {
    int64_t size; /* of an element */
    NP_LIST(instruction) instructions;
} np_cell_program;

typedef struct writer {
    np_sink *sink;
    const np_recurrent_details *details;
    const np_gate_activation *activations;
    neap_type type;
    place spare; /* what an activation may overwrite */
    np_cell_program *program;
} writer;

static const place hidden = {HIDDEN}, memory = {MEMORY}, held = {HELD}, pending = {PENDING};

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

static void clamp(const writer *w, place x, double low, double high)
{
    binary(w, NK_MAX, x, x, constant(w, low));
    binary(w, NK_MIN, x, x, constant(w, high));
}

/* x becomes max(x, 0) + factor * spare. */
static void add_to_positive_part(const writer *w, place x, double factor)
{
    binary(w, NK_MAX, x, x, constant(w, 0));
    ternary(w, NK_FMA, x, w->spare, constant(w, factor), x);
}

static void activate(const writer *w, place x, const np_gate_activation *f)
{
    const place spare = w->spare;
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

/* Adds the input's share to `sum`, in place. */
static place gate_total(const writer *w, place sum, int gate)
{
    binary(w, NK_ADD, sum, sum, (place){INPUT, gate});
    return sum;
}

static place open_gate(const writer *w, place total, int activation)
{
    if (w->details->clip > 0) {
        clamp(w, total, -w->details->clip, w->details->clip);
    }
    activate(w, total, &w->activations[activation]);
    return total;
}

static place open_lstm_gate(const writer *w, int gate)
{
    place total = gate_total(w, (place){SUMS, gate}, gate);
    if (w->details->peepholes) {
        ternary(w, NK_FMA, total, (place){EXTRA, gate}, memory, total);
    }
    return open_gate(w, total, 0);
}

static void open_lstm(writer *w)
{
    enum { INPUT_GATE, OUTPUT_GATE, FORGET_GATE, FRESH };
    w->spare = pending;
    place input = open_lstm_gate(w, INPUT_GATE), forget = {SUMS, FORGET_GATE};
    if (w->details->input_forget) {
        binary(w, NK_SUB, forget, constant(w, 1), input);
    } else {
        open_lstm_gate(w, FORGET_GATE);
    }
    place fresh = open_gate(w, gate_total(w, (place){SUMS, FRESH}, FRESH), 1);
    binary(w, NK_MUL, fresh, fresh, input);
    ternary(w, NK_FMA, memory, memory, forget, fresh);
    unary(w, NK_BITCAST, held, open_lstm_gate(w, OUTPUT_GATE));
}

static void close_lstm(writer *w)
{
    unary(w, NK_BITCAST, hidden, memory);
    activate(w, hidden, &w->activations[2]);
    binary(w, NK_MUL, hidden, hidden, held);
}

enum { UPDATE, RESET, CANDIDATE };

static void open_gru(writer *w)
{
    w->spare = memory;
    unary(w, NK_BITCAST, held, open_gate(w, gate_total(w, (place){SUMS, UPDATE}, UPDATE), 0));
    place reset = open_gate(w, gate_total(w, (place){SUMS, RESET}, RESET), 0);
    if (w->details->linear_before_reset) {
        binary(w, NK_ADD, pending, (place){SUMS, CANDIDATE}, (place){EXTRA});
        binary(w, NK_MUL, pending, pending, reset);
    } else {
        binary(w, NK_MUL, memory, hidden, reset);
    }
}

static void close_gru(writer *w)
{
    place candidate = open_gate(w, gate_total(w, pending, CANDIDATE), 1);
    binary(w, NK_SUB, hidden, hidden, candidate);
    ternary(w, NK_FMA, hidden, hidden, held, candidate);
}

static bool is_usual(const np_recurrent_details *details, const np_gate_activation *activations)
{
    bool usual = details->clip == 0 && !details->peepholes && !details->input_forget;
    for (int i = 0; i < np_cell_gates(details) - 1; i++) {
        usual = usual && activations[i].function == (i == 0 ? NP_GATE_SIGMOID : NP_GATE_TANH);
    }
    return usual;
}

static np_cell_half written_half(writer *w, void (*write)(writer *w))
{
    w->program = NP_NEW(w->sink->keep, np_cell_program, 1);
    w->program->size = (int64_t)neap_type_size(w->type);
    write(w);
    return (np_cell_half){.program = w->program};
}

void np_cell_compile(np_sink *sink, const np_recurrent_details *details, int side, neap_type type,
                     np_cell_half halves[2])
{
    bool is_lstm = details->cell == NP_CELL_LSTM;
    if (type == NEAP_F32 && is_usual(details, details->activations[side])) {
        const nk_recurrence *kernels = sink->context->kernels->recurrence;
        nk_cell_kernel gru =
            details->linear_before_reset ? kernels->open_linear_gru : kernels->open_gru;
        halves[0] = (np_cell_half){is_lstm ? kernels->open_lstm : gru};
        halves[1] = (np_cell_half){is_lstm ? kernels->close_lstm : kernels->close_gru};
        return;
    }
    writer w = {sink, details, details->activations[side], type};
    halves[0] = written_half(&w, is_lstm ? open_lstm : open_gru);
    halves[1] = written_half(&w, is_lstm ? close_lstm : close_gru);
}

static void run_row(const np_cell_program *program, char *const *areas, int64_t units)
{
    const int64_t line = units * program->size;
    for (size_t i = 0; i < program->instructions.count; i++) {
        const instruction *next = &program->instructions.items[i];
        nk_operand in[3];
        for (int k = 0; k < 3; k++) {
            place p = next->operands[k];
            in[k] = p.constant ? (nk_operand){p.constant, 0}
                               : (nk_operand){areas[p.area] + p.gate * line, 1};
        }
        void *out = areas[next->out.area] + next->out.gate * line;
        if (next->map) {
            next->map(out, &in[0], &in[1], &in[2], units, 0);
        } else if (next->f32) {
            next->f32(out, in[0].lanes, in[0].lanes, units);
        } else {
            next->f64(out, in[0].lanes, in[0].lanes, units);
        }
    }
}

void np_cell_interpret(const np_cell_program *program, const nk_cell *cell)
{
    char *areas[AREAS] = {cell->sums,   (char *)cell->input, (char *)cell->extra, cell->hidden,
                          cell->memory, cell->held,          cell->pending};
    for (int64_t row = 0; row < cell->rows; row++) {
        for (int i = 0; row > 0 && i < AREAS; i++) {
            areas[i] += (i == EXTRA   ? 0
                         : i == INPUT ? cell->input_pitch
                                      : cell->pitch) *
                        program->size;
        }
        run_row(program, areas, cell->units);
    }
}
