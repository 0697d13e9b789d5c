#include "runtime/machine.h"

#include "base/checked.h"
#include "base/float_mode.h"
#include "kernels/integer.h"
#include "kernels/probe.h"

#include <string.h>

_Static_assert(sizeof((neap_context *)0)->rates == NP_LIMIT_COUNT * sizeof(double),
               "a context has a place for each rate");

enum {
    TRIAL_NS = 100000, /* the least; short ones are the likeliest to go undisturbed */
    PROBE_NS = 2000000,
    FEWEST_TRIALS = 3,
    ROUNDS = 1024,
    QUADS = 64,
    MOST_PROBED_BYTES = 128 << 20
};

typedef struct probe {
    const nk_probe *kernels;
    const nk_integer *integers;
    char *memory;
    int64_t bytes;
} probe;

/* Each of these does a piece of work, and returns how much it was. */
static double multiply(const probe *p)
{
    p->kernels->multiply(ROUNDS, 0.5F);
    return (double)ROUNDS * p->kernels->operations_per_round;
}

static double multiply_bytes(const probe *p)
{
    const int64_t columns = p->integers->panel_columns;
    const nk_integer_block block = {{(uint8_t *)p->memory, 4 * QUADS, NK_INTEGER_ROWS, QUADS},
                                    .weights = (int8_t *)p->memory,
                                    .column_sums = (int32_t *)(void *)p->memory,
                                    .result = (int32_t *)(void *)(p->memory + p->bytes / 2),
                                    .result_step = columns,
                                    .columns = columns};
    p->integers->product(&block);
    return 2.0 * NK_INTEGER_ROWS * 4 * QUADS * (double)columns;
}

static double read_memory(const probe *p)
{
    p->kernels->read((float *)(void *)p->memory, p->bytes / 4);
    return (double)p->bytes;
}

static double add_halves(const probe *p)
{
    float *floats = (float *)(void *)p->memory;
    p->kernels->add(floats, floats + p->bytes / 8, p->bytes / 8);
    return 1.5 * (double)p->bytes;
}

static double best_rate(const probe *p, double (*work)(const probe *p))
{
    double best = 0;
    int64_t now = np_clock();
    const int64_t until = now + PROBE_NS;
    for (int64_t trial = 0, repeats = 1; trial < FEWEST_TRIALS || now < until;) {
        const int64_t start = now;
        double done = 0;
        for (int64_t i = 0; i < repeats; i++) {
            done += work(p);
        }
        now = np_clock();
        if (now - start < TRIAL_NS) {
            repeats *= 2;
            continue;
        }
        const double rate = done * 1000 / (double)(now - start);
        best = rate > best ? rate : best;
        trial++;
    }
    return best;
}

/* Well within the level, and well beyond the one before it. */
static int64_t bytes_to_probe(const np_cpu *cpu, np_limit limit, const nk_integer *integers)
{
    if (limit >= NP_LIMIT_F32) {
        return 2 * 4 * QUADS * np_most(integers->panel_columns, NK_INTEGER_ROWS);
    }
    const int64_t beyond =
        limit == NP_LIMIT_L1 ? INT64_MAX : 4 * (int64_t)cpu->cache_bytes[limit - 1];
    const int64_t within =
        limit == NP_LIMIT_MEMORY ? MOST_PROBED_BYTES : (int64_t)cpu->cache_bytes[limit] / 2;
    return np_round_up(np_most(np_least(beyond, within), 1), 2 * sizeof(float) * NK_PROBE_BLOCK);
}

static double measure(const neap_context *context, np_limit limit)
{
    probe p = {context->kernels->probe, context->cpu.has_dot_products[context->isa]
                                            ? nk_dot_product_kernels_for(context->isa)
                                            : context->kernels->integer};
    p.bytes = bytes_to_probe(&context->cpu, limit, p.integers);
    void *memory;
    if (np_heap_allocate(context->heap, (size_t)p.bytes, &memory, NULL) != NEAP_OK) {
        return 0;
    }
    p.memory = memset(memory, 0, (size_t)p.bytes);
    np_float_mode mode = np_float_mode_enter(false);
    double rate = best_rate(&p, limit == NP_LIMIT_F32    ? multiply
                                : limit == NP_LIMIT_INT8 ? multiply_bytes
                                                         : read_memory);
    const double mixed = limit < NP_LIMIT_F32 ? best_rate(&p, add_halves) : 0;
    np_float_mode_leave(mode);
    neap_free(memory);
    return mixed > rate ? mixed : rate;
}

static _Atomic double *place_of(const neap_context *context, np_limit limit)
{
    while (context->parent) {
        context = context->parent;
    }
    return &((neap_context *)context)->rates[limit];
}

double np_machine_known_rate(const neap_context *context, np_limit limit)
{
    return atomic_load(place_of(context, limit));
}

double np_machine_rate(const neap_context *context, np_limit limit)
{
    double known = np_machine_known_rate(context, limit);
    if (known == 0) {
        atomic_compare_exchange_strong(place_of(context, limit), &known, measure(context, limit));
    }
    return np_machine_known_rate(context, limit);
}

np_limit np_machine_level(const neap_context *context, uint64_t bytes, int threads)
{
    np_limit level = NP_LIMIT_L1;
    while (level < NP_LIMIT_MEMORY && bytes > context->cpu.cache_bytes[level] *
                                                  (uint64_t)(level < NP_LIMIT_L3 ? threads : 1)) {
        level++;
    }
    return level;
}
