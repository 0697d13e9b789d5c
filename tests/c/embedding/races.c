/* Threads that meet on one context. scripts/test also runs this under ThreadSanitizer. */
#include "support/contexts.h"
#include "support/scheduler.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { ROUNDS = 12, SIDE = 192, PLAYERS = 3 };

/* With x and w all ones, and a + b = 0, every element of y is SIDE. */
static const char text[] = "inputs: {x: {type: f32, shape: [N, N]}}\nparams: {a: 0, b: 0}\n"
                           "state: {runs: {type: i32, shape: [], init: 0, next: more}}\n"
                           "nodes:\n  more: runs + 1\n  w: constant_of_shape([N, N]) + 1\n"
                           "  y: matmul(pass(dilate(x, 2) + a), w) + b * N\noutputs: [y]\n";

typedef struct player {
    neap_context *context;
    neap_graph *graph;
    neap_tensor *x;
    neap_pipeline *pipeline;
    neap_job *job;
    atomic_bool *stops;
    int mistakes, successes;
} player;

static neap_status pass(const neap_call *call, neap_tensor *const *operands,
                        neap_tensor *const *results, neap_error *error)
{
    (void)call;
    return neap_tensor_copy_in(results[0], neap_tensor_data(operands[0]), error);
}

static void judge(player *p, neap_status status, const neap_tensor *y)
{
    bool right = status == NEAP_OK && neap_tensor_get_float(y, 0) == SIDE &&
                 neap_tensor_get_float(y, SIDE * SIDE - 1) == SIDE;
    p->successes += status == NEAP_OK;
    p->mistakes += !right && status != NEAP_ERROR_CANCELLED && status != NEAP_ERROR_BUSY;
}

static void play_job(player *p, int round)
{
    neap_job *job = NULL;
    neap_status status = (round % 2 ? neap_pipeline_start : neap_pipeline_begin)(p->pipeline, &p->x,
                                                                                 NULL, &job, NULL);
    for (bool ended = status != NEAP_OK; !ended;) {
        status = neap_job_step(job, 0.05, &ended, NULL);
        if (round % 5 == 0) {
            neap_job_cancel(job);
        }
    }
    judge(p, status, neap_job_output(job, 0));
    neap_job_release(job);
}

static void *play(void *argument)
{
    player *p = argument;
    for (int round = 0; round < ROUNDS; round++) {
        neap_tensor *y = NULL;
        neap_status status = neap_pipeline_run(p->pipeline, &p->x, &y, NULL);
        judge(p, status, y);
        neap_tensor_release(y);
        play_job(p, round);
    }
    return NULL;
}

static void *play_on_own_pipeline(void *argument)
{
    player *p = argument;
    neap_context *own = NULL;
    neap_definition definition = {sizeof definition, "mine", .run = pass};
    bool failed =
        neap_context_derive(p->context, NULL, &own, NULL) ||
        neap_operation_define(own, &definition, NULL, NULL) ||
        neap_pipeline_create(p->graph, &(neap_compile_options){sizeof(neap_compile_options), own},
                             &p->pipeline, NULL);
    p->mistakes += failed;
    if (!failed) {
        play(p);
    }
    neap_pipeline_release(p->pipeline);
    neap_context_release(own);
    return NULL;
}

static void *keep_setting(void *argument)
{
    player *p = argument;
    for (int i = 0; !*p->stops; i = (i + 1) % 100, sched_yield()) {
        neap_arg both[] = {NAMED("a", INT(i)), NAMED("b", INT(-i))};
        p->mistakes += neap_pipeline_set(p->pipeline, both, 2, NULL) != NEAP_OK;
    }
    return NULL;
}

static void *cancel_job(void *argument)
{
    neap_job_cancel(((player *)argument)->job);
    return NULL;
}

static void *await_job(void *argument)
{
    player *p = argument;
    neap_status status = neap_job_wait(p->job, NULL);
    judge(p, status, neap_job_output(p->job, 0));
    return NULL;
}

typedef void *(*role)(void *player);

/* Each role has a thread and a copy of `model`. The first goes on until the others are done. */
static int perform(const player *model, const role *roles, size_t count)
{
    atomic_bool stops = false;
    player players[PLAYERS];
    pthread_t threads[PLAYERS];
    for (size_t i = 0; i < count; i++) {
        players[i] = *model;
        players[i].stops = &stops;
        assert_int_equal(pthread_create(&threads[i], NULL, roles[i], &players[i]), 0);
    }
    int successes = 0;
    int mistakes = 0;
    for (size_t i = count; i-- > 0;) {
        stops = i == 0;
        pthread_join(threads[i], NULL);
        successes += players[i].successes;
        mistakes += players[i].mistakes;
    }
    assert_int_equal(mistakes, 0);
    return successes;
}

static void race_on(scheduling mode, bool on_caller)
{
    neap_error error;
    test_scheduler s;
    player model = {
        context_with((neap_context_options){.threads = 3, .scheduler = scheduler_open(&s, mode)})};
    model.x = TENSOR("f32[192, 192]", 1).as.tensor;
    define_on(
        model.context,
        (neap_definition){.name = "pass", PARAMETERS({"x"}), .run = pass, .on_caller = on_caller});
    assert_ok(neap_graph_parse_yaml(model.context, text, strlen(text), NULL, &model.graph, &error));
    int successes = perform(
        &model, ITEMS(role, play_on_own_pipeline, play_on_own_pipeline, play_on_own_pipeline));
    assert_true(successes > PLAYERS * ROUNDS);

    assert_ok(neap_pipeline_create(model.graph, NULL, &model.pipeline, &error));
    successes = perform(&model, ITEMS(role, keep_setting, play, play));
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(neap_pipeline_start(model.pipeline, &model.x, NULL, &model.job, &error));
        successes += perform(&model, ITEMS(role, await_job, await_job,
                                           round % 2 ? cancel_job : await_job)) > 0;
        neap_job_release(model.job);
    }
    assert_true(successes > 0 && first_state(model.pipeline) == successes);

    assert_ok(neap_pipeline_start(model.pipeline, &model.x, NULL, &model.job, &error));
    neap_pipeline_release(model.pipeline);
    neap_graph_release(model.graph);
    neap_context_release(model.context);
    neap_job_release(model.job);
    scheduler_drain(&s);
}

static void on_the_contexts_threads(void **state)
{
    (void)state;
    race_on(NO_SCHEDULER, false);
    race_on(NO_SCHEDULER, true);
}

static void on_the_hosts_threads(void **state)
{
    (void)state;
    race_on(ON_NEW_THREADS, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_contexts_threads),
        cmocka_unit_test(on_the_hosts_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
