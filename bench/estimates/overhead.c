/* What a run spends on facts. Right after each run of about 100 us, the same recording is done
 * again on a copy of the facts, between two readings of the clock. */
#include "estimates.h"

#include "api/pipeline.h"

#include <stdio.h>

enum { RUNS = 3100, TARGET_US = 100 };

static const char graph[] = "inputs: {a: {type: f32, shape: [N]}, b: {type: f32, shape: [N]}}\n"
                            "params: {gain: 2}\nstate: {total: {next: total + sum(y)}}\n"
                            "nodes: {y: 'sin(a) * gain + b'}\noutputs: {y: y, z: 'y * a'}\n";

static void record_again(const loop *l, np_facts *facts)
{
    const neap_pipeline *p = l->pipeline;
    for (size_t i = 0; i < l->input_count; i++) {
        np_note_buffer(facts, NEAP_INPUTS, i, l->inputs[0][i]);
    }
    for (size_t i = 0; i < l->output_count; i++) {
        np_note_buffer(facts, NEAP_OUTPUTS, i, l->outputs[0][i]);
    }
    np_note_run(facts, &p->recipe, p->plans);
}

/* Gives the mean times of a run and of its recording, of which one reading of the clock is part. */
static double time_runs(int64_t size, int runs, double *recording_us)
{
    static loop l;
    loop_open(&l, (habits){graph}, size, 0);
    loop_run(&l);
    np_facts facts = l.pipeline->facts;
    double run_us = *recording_us = 0;
    for (int i = 0; i < runs; i++) {
        double start = now_us();
        loop_run(&l);
        double middle = now_us();
        record_again(&l, &facts);
        *recording_us += (now_us() - middle) / runs;
        run_us += (middle - start) / runs;
    }
    loop_close(&l);
    return run_us;
}

bool show_overhead(void)
{
    enum { FIRST_SIZE = 50000 };
    double recording_us;
    double scale = TARGET_US / time_runs(FIRST_SIZE, RUNS / 10, &recording_us);
    double run_us = time_runs((int64_t)(FIRST_SIZE * scale), RUNS, &recording_us);
    printf("\nCollecting facts takes %.3f us of a run of %.0f us: %.2f%%\n", recording_us, run_us,
           100 * recording_us / run_us);
    return recording_us < run_us / 100;
}
