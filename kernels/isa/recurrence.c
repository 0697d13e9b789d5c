/* As in maths.c, the gates are fast because their chains of instructions are interleaved. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off")
#endif

#include "kernels/recurrence.h"

#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"
#include "kernels/maths/exponential.h"

/* One vector of units in one row. */
typedef struct position {
    nk_cell cell;
    int64_t at, input_at, unit;
    int count;
} position;

NK_INLINE nk_f32 get(const position *p, const void *place)
{
    return nk_f32_load((const float *)place + p->at);
}

NK_INLINE void put(const position *p, void *place, nk_f32 value)
{
    nk_f32_store((float *)place + p->at, value);
}

NK_INLINE nk_f32 operand(const position *p, const void *elements, int64_t at)
{
    return nk_f32_load_part((const float *)elements + at, p->count);
}

NK_INLINE nk_f32 input_share(const position *p, int gate)
{
    return operand(p, p->cell.input, p->input_at + gate * p->cell.units);
}

NK_INLINE nk_f32 hidden_share(const position *p, int gate)
{
    return get(p, (const float *)p->cell.sums + gate * p->cell.units);
}

NK_INLINE nk_f32 both_shares(const position *p, int gate)
{
    return nk_f32_add(hidden_share(p, gate), input_share(p, gate));
}

NK_INLINE void open_lstm_at(const position *p)
{
    enum { INPUT, OUTPUT, FORGET, FRESH };
    nk_f32 taken =
        nk_f32_mul(nk_f32_tanh(both_shares(p, FRESH)), nk_f32_sigmoid(both_shares(p, INPUT)));
    nk_f32 kept = nk_f32_sigmoid(both_shares(p, FORGET));
    nk_f32 shown = nk_f32_sigmoid(both_shares(p, OUTPUT));
    put(p, p->cell.memory, nk_f32_fma(get(p, p->cell.memory), kept, taken));
    put(p, p->cell.held, shown);
}

NK_INLINE void close_lstm_at(const position *p)
{
    put(p, p->cell.hidden, nk_f32_mul(nk_f32_tanh(get(p, p->cell.memory)), get(p, p->cell.held)));
}

enum { UPDATE, RESET, CANDIDATE };

NK_INLINE void open_gru_into(const position *p, void *place, nk_f32 scaled)
{
    nk_f32 reset = nk_f32_sigmoid(both_shares(p, RESET));
    nk_f32 update = nk_f32_sigmoid(both_shares(p, UPDATE));
    put(p, place, nk_f32_mul(scaled, reset));
    put(p, p->cell.held, update);
}

NK_INLINE void open_gru_at(const position *p)
{
    open_gru_into(p, p->cell.memory, get(p, p->cell.hidden));
}

NK_INLINE void open_linear_gru_at(const position *p)
{
    open_gru_into(p, p->cell.pending,
                  nk_f32_add(hidden_share(p, CANDIDATE), operand(p, p->cell.extra, p->unit)));
}

NK_INLINE void close_gru_at(const position *p)
{
    nk_f32 candidate = nk_f32_tanh(nk_f32_add(get(p, p->cell.pending), input_share(p, CANDIDATE)));
    nk_f32 gap = nk_f32_sub(get(p, p->cell.hidden), candidate);
    put(p, p->cell.hidden, nk_f32_fma(gap, get(p, p->cell.held), candidate));
}

#define DEFINE(name)                                                      \
    static void name(const nk_cell *cell)                                 \
    {                                                                     \
        position p = {*cell};                                             \
        for (int64_t row = 0; row < p.cell.rows; row++) {                 \
            for (p.unit = 0; p.unit < p.cell.units; p.unit += NK_LANES) { \
                p.at = row * p.cell.pitch + p.unit;                       \
                p.input_at = row * p.cell.input_pitch + p.unit;           \
                p.count = nk_lanes_for(p.cell.units - p.unit);            \
                name##_at(&p);                                            \
            }                                                             \
        }                                                                 \
    }
DEFINE(open_lstm)
DEFINE(close_lstm)
DEFINE(open_gru)
DEFINE(open_linear_gru)
DEFINE(close_gru)

const nk_recurrence NK_PER_ISA(nk_recurrence) = {open_lstm, close_lstm, open_gru, open_linear_gru,
                                                 close_gru};
