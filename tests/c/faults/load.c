/* Eight of the host's threads do all kinds of work on one context, and each result must have the
 * bits that one thread gets alone. scripts/test also runs this under ThreadSanitizer. */
#include "support/contexts.h"
#include "support/counted_memory.h"
#include "support/layers.h"
#include "support/scheduler.h"

#include <stdio.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 3, VARIANTS = 3, WIDTH = 48, RESULTS = 5 };

typedef struct worker {
    neap_context *context;
    neap_tensor *weights, *x; /* all threads read the same two */
    int variant;
    neap_tensor *results[RESULTS];
    neap_tensor *const *expected;
    neap_error error;
    neap_status status;
    int mistakes;
} worker;

/* Makes the call unless an earlier one has failed. */
#define THEN(call) (w->status = w->status ? w->status : (call))

static neap_status build_product(const neap_call *call, neap_graph *graph,
                                 const neap_value **results, neap_error *error)
{
    neap_values made;
    neap_status status =
        neap_graph_add(graph, "matmul", ITEMS(neap_arg, call->args[0], neap_arg_tensor(call->user)),
                       call->site, &made, error);
    *results = status == NEAP_OK ? made.items[0] : NULL;
    return status;
}

static neap_graph *load(worker *w, neap_context *context, const char *activation)
{
    char text[512];
    int length =
        snprintf(text, sizeof text,
                 "inputs: {x: {type: f32, shape: [N, %d]}}\nstate: {n: {next: n + 1}}\n"
                 "constants: {own: {value: 0.%d5, shape: [%d, %d]}}\n"
                 "outputs: {y: '%s(matmul(product(box_blur(x)), own) / 9) + n + x + waves'}\n"
                 "nodes: {waves: 'mean(sin(unsqueeze(x, 2) + range(0, 48, type=f32)), 2)'}\n",
                 WIDTH, w->variant, WIDTH, WIDTH, activation);
    neap_graph *graph = NULL;
    THEN(neap_graph_parse_yaml(context, text, (size_t)length, NULL, &graph, &w->error));
    return graph;
}

static void run_job(worker *w, neap_pipeline *pipeline, neap_tensor **y)
{
    neap_job *job = NULL;
    THEN(neap_pipeline_start(pipeline, &w->x, NULL, &job, &w->error));
    THEN(neap_job_wait(job, &w->error));
    *y = w->status == NEAP_OK ? neap_tensor_retain(neap_job_output(job, 0)) : NULL;
    neap_job_release(job);
}

static void compute_at_once(worker *w, neap_context *context, neap_tensor **y)
{
    neap_immediate *immediate = NULL;
    const neap_operation *matmul = NULL;
    neap_tensors results = {0};
    const neap_arg args[] = {neap_arg_tensor(w->x), neap_arg_tensor(w->weights)};
    THEN(neap_immediate_create(context, &immediate, &w->error));
    THEN(neap_context_operation_find(context, "matmul", &matmul, &w->error));
    THEN(neap_immediate_run(immediate, matmul, args, 2, &results, &w->error));
    *y = results.count ? neap_tensor_retain(results.items[0]) : NULL;
    neap_immediate_release(immediate);
}

static void work_once(worker *w)
{
    neap_context *mod = NULL;
    neap_pipeline *p = NULL;
    neap_advisories *advisories = NULL;
    char snapshot[1024];
    size_t size = 0;
    const neap_definition product = {sizeof product,         "product",        PARAMETERS({"x"}),
                                     .build = build_product, .replaces = true, .user = w->weights};
    THEN(neap_operation_define(w->context, &product, NULL, &w->error));
    THEN(neap_context_derive(w->context, NULL, &mod, &w->error));
    neap_graph *first = load(w, w->context, "tanh"), *second = load(w, mod, "softmax");
    THEN(neap_pipeline_create(first, NULL, &p, &w->error));
    if (w->variant == 0) {
        THEN(neap_pipeline_prepare_range(p, &SPEC(NEAP_F32, 1, WIDTH), neap_tensor_spec(w->x), NULL,
                                         &w->error));
    }
    THEN(neap_pipeline_run(p, &w->x, &w->results[0], &w->error));
    THEN(neap_pipeline_snapshot(p, snapshot, sizeof snapshot, &size, &w->error));
    run_job(w, p, &w->results[1]);
    THEN(neap_pipeline_restore(p, snapshot, size, &w->error));
    THEN(neap_pipeline_reload(p, second, &w->error));
    THEN(neap_pipeline_run(p, &w->x, &w->results[2], &w->error));
    if (w->variant == 1) {
        neap_cache_clear(w->context);
        THEN(neap_pipeline_advisories(p, &advisories, &w->error));
    }
    run_job(w, p, &w->results[3]);
    compute_at_once(w, mod, &w->results[4]);
    neap_advisories_release(advisories);
    neap_pipeline_release(p);
    neap_graph_release(first);
    neap_graph_release(second);
    neap_context_release(mod);
}

static void *keep_working(void *argument)
{
    worker *w = argument;
    for (int round = 0; round < ROUNDS && w->status == NEAP_OK; round++) {
        work_once(w);
        for (int i = 0; i < RESULTS; i++) {
            w->mistakes += !w->results[i] ||
                           memcmp(neap_tensor_data(w->results[i]), neap_tensor_data(w->expected[i]),
                                  neap_tensor_bytes(w->expected[i])) != 0;
            neap_tensor_release(w->results[i]);
            w->results[i] = NULL;
        }
    }
    return NULL;
}

static void share_a_context(scheduling mode)
{
    neap_tensor *weights = RANDOM("f32[48, 48]", -1, 1).as.tensor;
    neap_tensor *x = RANDOM("f32[96, 48]", -1, 1).as.tensor;
    static worker alone[VARIANTS], workers[THREADS];
    neap_context *plain = context_with((neap_context_options){.threads = 1});
    for (int i = 0; i < VARIANTS; i++) {
        alone[i] = (worker){plain, weights, x, i};
        work_once(&alone[i]);
        check_status(alone[i].status, NEAP_OK, "", &alone[i].error, __FILE__, __LINE__);
    }

    /* The cache has room for two idle matrices, so that entries keep coming and going. */
    counted_memory memory;
    test_scheduler scheduler;
    neap_context *shared = context_with((neap_context_options){
        .threads = 3,
        .allocator = counted_memory_open(&memory),
        .scheduler = scheduler_open(&scheduler, mode),
        .limits =
            &(neap_limits){sizeof(neap_limits), .packed_bytes = 5 * neap_tensor_bytes(weights) / 2},
        .tuning = &(neap_tuning){sizeof(neap_tuning), .thread_cycles = 1}});
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] =
            (worker){shared, weights, x, i % VARIANTS, .expected = alone[i % VARIANTS].results};
        assert_int_equal(pthread_create(&threads[i], NULL, keep_working, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        check_status(workers[i].status, NEAP_OK, "", &workers[i].error, __FILE__, __LINE__);
        assert_int_equal(workers[i].mistakes, 0);
    }
    assert_true(mode == NO_SCHEDULER ||
                scheduler.submitted > 2 * THREADS * ROUNDS); /* beyond jobs */
    neap_cache_stats cache = {sizeof cache};
    assert_int_equal(neap_cache_describe(shared, &cache, NULL), NEAP_OK);
    assert_true(cache.hits > 0 && cache.misses > 0);
    scheduler_drain(&scheduler);
    neap_context_release(shared);
    assert_int_equal(memory.live, 0);
    for (int i = 0; i < VARIANTS * RESULTS; i++) {
        neap_tensor_release(alone[i / RESULTS].results[i % RESULTS]);
    }
    neap_context_release(plain);
}

static void with_the_contexts_threads(void **state)
{
    (void)state;
    share_a_context(NO_SCHEDULER);
}

static void with_the_hosts_scheduler(void **state)
{
    (void)state;
    share_a_context(ON_NEW_THREADS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_the_contexts_threads),
        cmocka_unit_test(with_the_hosts_scheduler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
