/* How closely neap_job_step() keeps to 1 ms inside large operations, and what an idle context
 * costs. usage: neap_slices [WORKLOAD...] */
#define _POSIX_C_SOURCE 200809L
#include "bench/common.h"

#include <neap/neap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_STEPS = 100000, LEAST_STEPS = 500 };

#define STEP_MS 1.0
#define ALLOWED_MS 1.2

typedef struct workload {
    const char *name;
    const char *expression; /* over two inputs, x and w */
    neap_spec spec;         /* of both */
} workload;

static const workload workloads[] = {
    {"product", "matmul(x, w)", {NEAP_F32, 2, {2048, 2048}}},
    {"blur", "gaussian_blur(x, 3) - w", {NEAP_F32, 3, {2160, 3840, 3}}},
    {"sum", "sum(x * w)", {NEAP_F32, 1, {1 << 24}}},
    {"scan", "cum_sum(x, 0)", {NEAP_F32, 1, {1 << 24}}},
};

static double ms_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static neap_pipeline *pipeline_for(neap_context *context, const workload *work)
{
    char text[256];
    int length =
        snprintf(text, sizeof text, "inputs: {x: {}, w: {}}\nnodes: {y: '%s'}\noutputs: [y]",
                 work->expression);
    neap_error error;
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    check(neap_graph_parse_yaml(context, text, (size_t)length, NULL, &graph, &error), &error);
    check(neap_pipeline_create(graph, NULL, &pipeline, &error), &error);
    neap_graph_release(graph);
    return pipeline;
}

static neap_tensor *input_for(neap_context *context, const workload *work)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    check(neap_tensor_create(context, &work->spec, &tensor, &error), &error);
    float *data = neap_tensor_edit(tensor);
    for (int64_t i = 0, count = neap_tensor_count(tensor); i < count; i++) {
        data[i] = (float)(i * 7919 % 1009) / 1009 - 0.5F;
    }
    return tensor;
}

typedef struct tally {
    double *step_ms;
    size_t steps;
    double whole_ms, sliced_ms;
} tally;

/* A whole run and a sliced one take turns, so that both meet the same noise. */
static void measure_round(neap_pipeline *pipeline, neap_tensor **inputs, neap_tensor **output,
                          tally *t)
{
    neap_error error;
    double start = ms_on(CLOCK_MONOTONIC);
    check(neap_pipeline_run(pipeline, inputs, output, &error), &error);
    t->whole_ms += ms_on(CLOCK_MONOTONIC) - start;
    neap_job *job = NULL;
    check(neap_pipeline_begin(pipeline, inputs, output, &job, &error), &error);
    for (bool ended = false; !ended && t->steps < MOST_STEPS;) {
        start = ms_on(CLOCK_MONOTONIC);
        check(neap_job_step(job, STEP_MS, &ended, &error), &error);
        t->sliced_ms += t->step_ms[t->steps++] = ms_on(CLOCK_MONOTONIC) - start;
    }
    neap_job_release(job);
}

static void report(const workload *work, int threads, tally *t)
{
    sort_times(t->step_ms, t->steps);
    size_t within = 0;
    while (within < t->steps && t->step_ms[within] <= ALLOWED_MS) {
        within++;
    }
    printf("%-8s %7d %6zu %12.1f%% %9.3f %9.3f %12.2fx\n", work->name, threads, t->steps,
           100.0 * (double)within / (double)t->steps, t->step_ms[t->steps / 2],
           t->step_ms[t->steps * 99 / 100], t->sliced_ms / t->whole_ms);
}

static void measure(neap_context *context, const workload *work)
{
    static double step_ms[MOST_STEPS];
    neap_error error;
    neap_pipeline *pipeline = pipeline_for(context, work);
    neap_tensor *inputs[] = {input_for(context, work), input_for(context, work)};
    neap_tensor *output = NULL;
    check(neap_pipeline_run(pipeline, inputs, &output, &error), &error);
    tally t = {step_ms};
    while (t.steps < LEAST_STEPS) {
        measure_round(pipeline, inputs, &output, &t);
    }
    report(work, neap_context_describe(context)->threads, &t);
    neap_tensor_release(output);
    neap_tensor_release(inputs[0]);
    neap_tensor_release(inputs[1]);
    neap_pipeline_release(pipeline);
}

static double cpu_ms_over_a_second(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    double start = ms_on(CLOCK_PROCESS_CPUTIME_ID);
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    return ms_on(CLOCK_PROCESS_CPUTIME_ID) - start;
}

/* A job in the background starts every thread that a context can have. */
static void measure_idleness(void)
{
    const double without = cpu_ms_over_a_second();
    neap_error error;
    neap_context *context = NULL;
    check(neap_context_create(NULL, &context, &error), &error);
    neap_pipeline *pipeline = pipeline_for(context, &workloads[0]);
    neap_tensor *x = input_for(context, &workloads[0]);
    neap_job *job = NULL;
    check(neap_pipeline_start(pipeline, (neap_tensor *[]){x, x}, NULL, &job, &error), &error);
    check(neap_job_wait(job, &error), &error);
    printf("\nCPU time in an idle second: %.3f ms with a used context of %d threads, %.3f ms "
           "without\n",
           cpu_ms_over_a_second(), neap_context_describe(context)->threads, without);
    neap_job_release(job);
    neap_tensor_release(x);
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

int main(int argc, char **argv)
{
    printf("workload threads  steps within 1.2 ms    median       p99  sliced/whole\n");
    for (int threads = 1; threads <= 2; threads++) {
        neap_error error;
        neap_context *context = NULL;
        neap_context_options options = {sizeof options, threads};
        check(neap_context_create(&options, &context, &error), &error);
        for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
            if (is_chosen(workloads[i].name, argc, argv)) {
                measure(context, &workloads[i]);
            }
        }
        neap_context_release(context);
    }
    if (is_chosen("idle", argc, argv)) {
        measure_idleness();
    }
    return 0;
}
