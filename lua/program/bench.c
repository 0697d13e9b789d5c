/* neap bench GRAPH */
#include "advice.h"
#include "commands.h"
#include "inputs.h"
#include "tuning.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FEWEST_RUNS = 3, MOST_SAMPLES = 1 << 20 };
static const double warm_up_share = 0.1;

typedef struct timings {
    double load_ms;
    double min_us, median_us, p99_us;
    size_t runs;
    neap_stats stats;
    neap_cache_stats cache;
} timings;

/* `samples` keeps the times of the latest runs. */
static bool time_runs(session *self, double seconds, double *samples, timings *result,
                      neap_error *error)
{
    double now = clock_seconds();
    double end = now + seconds;
    for (result->runs = 0; now < end || result->runs < FEWEST_RUNS; result->runs++) {
        double start = clock_seconds();
        if (!session_run(self, error)) {
            return false;
        }
        now = clock_seconds();
        samples[result->runs % MOST_SAMPLES] = round((now - start) * 1e9) / 1e3;
    }
    return true;
}

static bool measure(session *self, timings *result, neap_error *error)
{
    double seconds = self->args->seconds > 0 ? self->args->seconds : 1;
    double *samples = allocate_zeros(MOST_SAMPLES, sizeof *samples);
    bool succeeded = time_runs(self, seconds * warm_up_share, samples, result, error) &&
                     time_runs(self, seconds, samples, result, error) &&
                     neap_pipeline_stats(self->pipeline, &result->stats, error) == NEAP_OK &&
                     neap_cache_describe(self->context, &result->cache, error) == NEAP_OK;
    if (succeeded) {
        size_t count = result->runs < MOST_SAMPLES ? result->runs : MOST_SAMPLES;
        sort_numbers(samples, count);
        result->min_us = samples[0];
        result->median_us = samples[count / 2];
        result->p99_us = samples[count * 99 / 100];
    }
    free(samples);
    return succeeded;
}

/* Where shapes depend on an input's contents, this fails and the first run plans instead. */
static double time_planning(const session *self)
{
    neap_spec *specs = allocate_zeros(self->inputs.count, sizeof *specs);
    for (size_t i = 0; i < self->inputs.count; i++) {
        specs[i] = *neap_tensor_spec(self->inputs.tensors[i]);
    }
    double start = clock_seconds();
    neap_pipeline_prepare(self->pipeline, specs, NULL, NULL);
    free(specs);
    return clock_seconds() - start;
}

static void print_text(session *self, const timings *result)
{
    const neap_stats *stats = &result->stats;
    printf("median       %.2f us\n", result->median_us);
    printf("min          %.2f us\n", result->min_us);
    printf("p99          %.2f us\n", result->p99_us);
    printf("runs         %zu\n", result->runs);
    printf("load         %.2f ms\n", result->load_ms);
    printf("allocations  %" PRIu64 " per run\n", stats->allocations);
    printf("arena        %" PRIu64 " bytes\n", stats->arena_bytes);
    printf("packed       %" PRIu64 " bytes of weights\n", result->cache.bytes);
    printf("steps        %" PRIu64 " (%" PRIu64 " JIT)\n", stats->steps, stats->jit_steps);
    printf("device       %s\n", stats->device);
    if (stats->waits > 0) {
        printf("transfers    %" PRIu64 " per run, of %" PRIu64 " bytes\n", stats->transfers,
               stats->transferred_bytes);
    }
    printf("isa          %s\n", stats->isa);
    printf("threads      %d\n", stats->threads);
    printf("tuning       ");
    print_tuning(neap_context_tuning(self->context));
    (void)fflush(stdout);
    session_advise(self, NULL);
}

static void print_json(session *self, const timings *result)
{
    json out = {stdout};
    json_open(&out, NULL, '{');
    json_number(&out, "median_us", result->median_us);
    json_number(&out, "min_us", result->min_us);
    json_number(&out, "p99_us", result->p99_us);
    json_integer(&out, "runs", (int64_t)result->runs);
    json_number(&out, "load_ms", result->load_ms);
    json_integer(&out, "allocations", (int64_t)result->stats.allocations);
    json_integer(&out, "arena_bytes", (int64_t)result->stats.arena_bytes);
    json_integer(&out, "steps", (int64_t)result->stats.steps);
    json_integer(&out, "jit_steps", (int64_t)result->stats.jit_steps);
    json_text(&out, "device", result->stats.device);
    json_integer(&out, "device_steps", (int64_t)result->stats.device_steps);
    json_integer(&out, "waits", (int64_t)result->stats.waits);
    json_integer(&out, "transfers", (int64_t)result->stats.transfers);
    json_integer(&out, "transferred_bytes", (int64_t)result->stats.transferred_bytes);
    json_text(&out, "isa", result->stats.isa);
    json_integer(&out, "threads", result->stats.threads);
    json_open(&out, "cache", '{');
    json_integer(&out, "entries", (int64_t)result->cache.entries);
    json_integer(&out, "bytes", (int64_t)result->cache.bytes);
    json_integer(&out, "hits", (int64_t)result->cache.hits);
    json_integer(&out, "misses", (int64_t)result->cache.misses);
    json_close(&out, '}');
    print_tuning_json(&out, neap_context_tuning(self->context));
    session_advise(self, &out);
    json_close(&out, '}');
}

static bool bench_session(session *self, neap_error *error)
{
    double loading = clock_seconds() - self->began;
    if (!read_first_inputs(self, error) || !require_inputs(self, error)) {
        return false;
    }
    timings result = {.stats = {sizeof result.stats}, .cache = {sizeof result.cache}};
    result.load_ms = round((loading + time_planning(self)) * 1e6) / 1e3;
    if (!measure(self, &result, error)) {
        return false;
    }
    (self->args->json ? print_json : print_text)(self, &result);
    return true;
}

bool bench_graph(neap_context *context, const arguments *args, neap_error *error)
{
    return with_session(context, args, bench_session, error);
}
