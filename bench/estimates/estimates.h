#ifndef BENCH_ESTIMATES_H
#define BENCH_ESTIMATES_H

#include "bench/common.h"
#include <neap/plugin.h>

enum { MOST_PORTS = 4, MOST_HELD = 64, MOST_SIZES = 3, SHAPES = 40 };

/* How a host runs a graph. All zero is the well-written way, on one thread. */
typedef struct habits {
    const char *graph; /* YAML; every named dimension gets the case's size */
    const char *isa;
    bool without_jit, flushes;
    int threads, context_threads; /* -1 for the usable cores */
    bool has_constant_w;          /* in place of the input `w` */
    int held_outputs;             /* that the run allocated, and that are then freed together */
    int spacing;                  /* of the first input's rows, in rows */
    bool is_misaligned;
    bool has_denormals;
    bool changes_shape, prepares_range;
    bool has_budget; /* of the time that the mended way takes */
} habits;

typedef struct estimate_case {
    const char *code, *name;
    int64_t sizes[MOST_SIZES];
    habits slow, mended; /* `mended` has the slow graph unless it gives its own */
} estimate_case;

/* Ended by one without a code. */
extern const estimate_case estimate_cases[];

typedef struct loop {
    habits way;
    neap_pipeline *pipeline;
    size_t input_count, output_count;
    neap_tensor *inputs[SHAPES][MOST_PORTS], *outputs[SHAPES][MOST_PORTS];
    neap_tensor *held[MOST_HELD][MOST_PORTS];
    void *memory[SHAPES][MOST_PORTS];
    int64_t runs;
} loop;

/* These two exit on any error. */
void loop_open(loop *l, habits way, int64_t size, double budget_ms);
void loop_run(loop *l);

void loop_close(loop *l);
double now_us(void);

/* Returns whether it is under 1%. */
bool show_overhead(void);

#endif
