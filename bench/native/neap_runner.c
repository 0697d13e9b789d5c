#include "runners.h"

#include <stdio.h>
#include <stdlib.h>

struct neap_runner {
    neap_context *context;
    neap_graph *graph;
    neap_pipeline *pipeline;
    neap_tensor *tensors[MOST_ARRAYS];
    neap_spec specs[MOST_ARRAYS];
    int inputs;
    neap_error error;
};

static void check(const neap_runner *runner, neap_status status)
{
    if (status != NEAP_OK) {
        (void)fprintf(stderr, "%s\n", runner->error.message);
        exit(EXIT_FAILURE);
    }
}

static void prepare_batches(neap_runner *r, int64_t most_batch)
{
    neap_spec least[MOST_ARRAYS], most[MOST_ARRAYS];
    for (int i = 0; i < r->inputs; i++) {
        least[i] = most[i] = r->specs[i];
        least[i].shape[0] = 1;
        most[i].shape[0] = most_batch;
    }
    check(r, neap_pipeline_prepare_range(r->pipeline, least, most, NULL, &r->error));
}

neap_runner *neap_runner_create(const bench_job *job)
{
    neap_runner *r = calloc(1, sizeof *r);
    if (!r) {
        abort();
    }
    neap_context_options options = {sizeof options, job->threads, job->isa,
                                    job->jit ? NEAP_ON : NEAP_OFF, .ignore_environment = true};
    check(r, neap_context_create(&options, &r->context, &r->error));
    check(r, job->path ? neap_graph_load(r->context, job->path, &r->graph, &r->error)
                       : neap_graph_parse_yaml(r->context, job->graph, job->graph_bytes, NULL,
                                               &r->graph, &r->error));
    check(r, neap_pipeline_create(r->graph, NULL, &r->pipeline, &r->error));
    r->inputs = job->inputs;
    for (int i = 0; i < job->inputs + job->outputs; i++) {
        r->specs[i] = job->arrays[i].spec;
        check(r, neap_tensor_wrap(r->context, &r->specs[i], job->arrays[i].data, NULL,
                                  &r->tensors[i], &r->error));
    }
    if (job->most_batch) {
        prepare_batches(r, job->most_batch);
    }
    return r;
}

void neap_runner_repeat(neap_runner *runner, int64_t count)
{
    while (count-- > 0) {
        check(runner, neap_pipeline_run(runner->pipeline, runner->tensors,
                                        runner->tensors + runner->inputs, &runner->error));
    }
}

void neap_runner_plan(neap_runner *runner, int64_t count)
{
    while (count-- > 0) {
        neap_pipeline *pipeline;
        check(runner, neap_pipeline_create(runner->graph, NULL, &pipeline, &runner->error));
        check(runner, neap_pipeline_prepare(pipeline, runner->specs, NULL, &runner->error));
        neap_pipeline_release(pipeline);
    }
}

void neap_runner_output_specs(neap_runner *runner, neap_spec *outputs)
{
    check(runner, neap_pipeline_prepare(runner->pipeline, runner->specs, outputs, &runner->error));
}

static neap_stats stats_of(neap_runner *runner)
{
    neap_stats stats = {sizeof stats};
    check(runner, neap_pipeline_stats(runner->pipeline, &stats, &runner->error));
    return stats;
}

uint64_t neap_runner_arena_bytes(neap_runner *runner)
{
    return stats_of(runner).arena_bytes;
}

uint64_t neap_runner_allocations(neap_runner *runner)
{
    return stats_of(runner).allocations;
}

void neap_runner_free(neap_runner *runner)
{
    for (int i = 0; i < MOST_ARRAYS; i++) {
        neap_tensor_release(runner->tensors[i]);
    }
    neap_pipeline_release(runner->pipeline);
    neap_graph_release(runner->graph);
    neap_context_release(runner->context);
    free(runner);
}
