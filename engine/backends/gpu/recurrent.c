/* Recurrent layers. One group of threads takes one sequence in one direction through all its steps.
 * The arithmetic is that of backends/cpu/contraction/cell.c, in the same order. */
#include "ir/recurrent.h"
#include "backends/gpu/gpu.h"

#include <string.h>

/* Each thread sums along a row of the weights. Rows longer than this are first turned into columns,
 * so that a warp reads neighbouring elements. */
enum { SHORT_ROW = 32, FEWEST_THREADS = 32 };

typedef struct writer {
    np_kernel *k;
    const np_recurrent_details *details;
    nk_lane lane;
} writer;

static const char *call(const writer *w, nk_opcode opcode, const char *a, const char *b)
{
    return np_kernel_operation(w->k, opcode, w->lane, a, b, NULL);
}

static const char *number(const writer *w, double value)
{
    return np_kernel_constant(w->k, w->lane, value);
}

static const char *clamped(const writer *w, const char *x, double low, double high)
{
    return call(w, NK_MIN, call(w, NK_MAX, x, number(w, low)), number(w, high));
}

static const char *fused(const writer *w, const char *a, const char *b, const char *c)
{
    return np_kernel_operation(w->k, NK_FMA, w->lane, a, b, c);
}

/* Of the variable `v`. */
static const char *activated(const writer *w, const np_gate_activation *f)
{
    const char *alpha = number(w, f->alpha), *beta = number(w, f->beta), *zero = number(w, 0);
    const char *positive = call(w, NK_MAX, "v", zero), *negative = call(w, NK_MIN, "v", zero);
    const char *size = call(w, NK_ABS, "v", NULL);
    switch ((np_gate_function)f->function) {
    case NP_GATE_SIGMOID:
        return call(w, NK_SIGMOID, "v", NULL);
    case NP_GATE_TANH:
        return call(w, NK_TANH, "v", NULL);
    case NP_GATE_RELU:
        return positive;
    case NP_GATE_AFFINE:
        return fused(w, "v", alpha, beta);
    case NP_GATE_HARD_SIGMOID:
        return clamped(w, fused(w, "v", alpha, beta), 0, 1);
    case NP_GATE_LEAKY_RELU:
        return fused(w, negative, alpha, positive);
    case NP_GATE_ELU:
        return fused(w, call(w, NK_EXPM1, negative, NULL), alpha, positive);
    case NP_GATE_THRESHOLDED_RELU:
        return NP_KERNEL_TEXT(w->k, "(%s <= v ? v : 0)", alpha);
    case NP_GATE_SCALED_TANH:
        return call(w, NK_MUL, call(w, NK_TANH, call(w, NK_MUL, "v", beta), NULL), alpha);
    case NP_GATE_SOFTSIGN:
        return call(w, NK_DIV, "v", call(w, NK_ADD, size, number(w, 1)));
    default:
        return call(w, NK_ADD,
                    call(w, NK_LOG1P, call(w, NK_EXP, call(w, NK_NEG, size, NULL), NULL), NULL),
                    positive);
    }
}

/* Declares `name` as activation f, g or h of `total`. The first two are gates, and are clipped. */
static void write_gate(const writer *w, const char *name, const char *total, int which)
{
    const np_recurrent_details *d = w->details;
    const char *value = activated(w, &d->activations[0][which]);
    if (np_cell_directions(d) == 2) {
        const char *second = activated(w, &d->activations[1][which]);
        value = strcmp(value, second) == 0 ? value
                                           : NP_KERNEL_TEXT(w->k, "side ? %s : %s", second, value);
    }
    np_kernel_line(w->k, "v = %s;\nconst term %s = %s;",
                   d->clip > 0 && which < 2 ? clamped(w, total, -d->clip, d->clip) : total, name,
                   value);
}

static const char *total_of(const writer *w, int gate)
{
    const char *at = NP_KERNEL_TEXT(w->k, "[%d * units + u]", gate);
    const char *total = NP_KERNEL_TEXT(w->k, "(sums%s + share%s)", at, at);
    return w->details->peepholes && gate < 3
               ? fused(w, NP_KERNEL_TEXT(w->k, "(extra + side * 3 * units)%s", at), "memory[u]",
                       total)
               : total;
}

static void write_lstm(const writer *w)
{
    enum { INPUT, OUTPUT, FORGET, FRESH };
    write_gate(w, "taken", total_of(w, INPUT), 0);
    if (w->details->input_forget) {
        np_kernel_line(w->k, "const term kept = 1 - taken;");
    } else {
        write_gate(w, "kept", total_of(w, FORGET), 0);
    }
    write_gate(w, "fresh", total_of(w, FRESH), 1);
    np_kernel_line(w->k, "memory[u] = fma(memory[u], kept, fresh * taken);");
    write_gate(w, "shown", total_of(w, OUTPUT), 0);
    write_gate(w, "content", "memory[u]", 2);
    np_kernel_line(w->k, "hidden[u] = content * shown;");
}

static void write_chain(np_kernel *k, const char *state, const char *row)
{
    np_kernel_line(k,
                   "v = 0;\n"
                   "for (index d = 0; d < units; d++)\n"
                   "v = fma(%s[d], own[(%s) * row_stride + d * depth_stride], v);",
                   state, row);
}

#define EACH_UNIT "for (index u = THREAD; u < active; u += THREADS) {"

static void write_gru(const writer *w)
{
    enum { UPDATE, RESET };
    write_gate(w, "reset", total_of(w, RESET), 0);
    if (w->details->linear_before_reset) {
        np_kernel_line(w->k, "v = (sums[2 * units + u] + extra[side * units + u]) * reset;");
    } else {
        np_kernel_line(w->k, "memory[u] = hidden[u] * reset;\n}\nBARRIER();\n" EACH_UNIT);
        write_chain(w->k, "memory", "2 * units + u");
    }
    write_gate(w, "candidate", "(v + share[2 * units + u])", 1);
    write_gate(w, "update", total_of(w, UPDATE), 0);
    np_kernel_line(w->k, "hidden[u] = fma(hidden[u] - candidate, update, candidate);");
}

static np_access temporary(np_sink *sink, neap_type type, int64_t count)
{
    return (np_access){np_sink_temporary(sink, count * (int64_t)neap_type_size(type)), type};
}

/* From [D, rows, units] to [D, units, rows]. */
static np_access turned(np_sink *sink, const np_access *weights)
{
    const int64_t items = np_access_count(weights);
    np_access result = temporary(sink, weights->type, items);
    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "x", weights);
    np_kernel_write(&k, "y", &result);
    NP_KERNEL_NUMBERS(&k, "items rows units", items, weights->shape[1], weights->shape[2]);
    np_kernel_line(&k,
                   "const index line = ITEM / rows;\n"
                   "if (ITEM < items)\n"
                   "y[ITEM] = x[(line / units * rows + ITEM %% rows) * units + line %% units];");
    np_kernel_finish(&k, "turn_weights", np_ceil_div(items, k.threads));
    return result;
}

/* A sequence that has ended keeps its state, and gives zeros. */
static void write_steps(const writer *w)
{
    const np_recurrent_details *d = w->details;
    const bool is_lstm = d->cell == NP_CELL_LSTM;
    np_kernel_line(w->k,
                   "for (index turn = 0; turn < steps; turn++) {\n"
                   "BARRIER();\n"
                   "const index time = %d || side ? steps - 1 - turn : turn;\n"
                   "const index active = time < lengths[sequence] ? units : 0;\n"
                   "GLOBAL const term *share = input + (time * lanes + GROUP) * rows;\n"
                   "for (index row = THREAD; row < %d * active; row += THREADS) {",
                   d->direction == NP_REVERSE,
                   np_cell_gates(d) - (!is_lstm && !d->linear_before_reset));
    write_chain(w->k, "hidden", "row");
    np_kernel_line(w->k, "sums[row] = v;\n}\nBARRIER();\n" EACH_UNIT);
    (is_lstm ? write_lstm : write_gru)(w);
    np_kernel_line(w->k, "}\nfor (index u = THREAD; u < units; u += THREADS)\n"
                         "y[(time * lanes + GROUP) * units + u] = active ? hidden[u] : 0;\n}");
}

static void compile(np_sink *sink, const np_stage *stage)
{
    static const char *const names[] = {"input",   "weights",      "extra",
                                        "lengths", "first_hidden", "first_memory"};
    const np_recurrent_details *details = stage->details;
    const np_access *result = &stage->result, *given = &stage->operands[NP_RECURRENT_WEIGHTS];
    const int64_t units = result->shape[3], rows = np_cell_gates(details) * units;
    const int64_t lanes = result->shape[1] * result->shape[2];
    const int states = np_cell_states(details);
    const bool turns = units > SHORT_ROW;
    const np_access weights = turns ? turned(sink, given) : *given;
    const np_access sums = temporary(sink, result->type, lanes * (rows + units));

    np_kernel k = np_kernel_begin(sink);
    while (k.threads > FEWEST_THREADS && k.threads / 2 >= rows) {
        k.threads /= 2;
    }
    for (int i = 0; i < stage->operand_count; i++) {
        np_kernel_read(&k, names[i], i == NP_RECURRENT_WEIGHTS ? &weights : &stage->operands[i]);
    }
    np_kernel_write(&k, "y", result);
    np_kernel_write(&k, "working", &sums);
    NP_KERNEL_NUMBERS(&k, "steps batch lanes units rows row_stride depth_stride",
                      result->shape[0] - states, result->shape[1], lanes, units, rows,
                      turns ? 1 : units, turns ? rows : 1);

    /* The states stay where the last ones belong. A GRU's `memory` holds what its reset leaves. */
    np_kernel_line(&k,
                   "typedef %s term;\n"
                   "const index side = GROUP %% %d, sequence = GROUP / %d;\n"
                   "GLOBAL const term *own = weights + side * rows * units;\n"
                   "GLOBAL term *sums = working + GROUP * (rows + units);\n"
                   "GLOBAL term *hidden = y + (steps * lanes + GROUP) * units, *memory = %s;\n"
                   "term v;\n"
                   "for (index u = THREAD; u < units; u += THREADS) {\n"
                   "const index at = (side * batch + sequence) * units + u;\n"
                   "hidden[u] = first_hidden[at];\n%s}\n"
                   "if (THREAD == 0 && (lengths[sequence] < 0 || lengths[sequence] > steps)) {",
                   np_kernel_type(result->type), np_cell_directions(details),
                   np_cell_directions(details),
                   states == 2 ? "hidden + lanes * units" : "sums + rows",
                   states == 2 ? "memory[u] = first_memory[at];\n" : "");
    np_kernel_fault(&k, stage->origin, "lengths[sequence]", "steps + 1");
    np_kernel_line(&k, "}");
    write_steps(&(writer){&k, details, nk_storage_lane((nk_storage)result->type)});
    np_kernel_finish(&k, states == 2 ? "lstm" : "gru", lanes);
}

const np_gpu_primitive np_gpu_recurrent = {compile};
