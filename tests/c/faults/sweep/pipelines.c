/* Scenarios that run pipelines, and look at them. */
#include "scenarios.h"

#include "support/layers.h"

/* Enough for several threads, from a few hundred elements. */
#define HEAVY "sum(sin(unsqueeze(x, 1) + range(0, 512, type=f32)), 1)"

void shared_work(void)
{
    neap_error error;
    for (int way = 0; way < 3; way++) {
        neap_context *context =
            open_context((neap_context_options){.threads = 4, .memory_limit = 8 << 20});
        neap_graph *graph =
            parse_graph(context, "inputs: {x: {type: f32, shape: [N]}}\noutputs: {y: '" HEAVY "'}");
        neap_pipeline *p = compile_graph(graph, (neap_compile_options){0});
        const neap_spec least = SPEC(NEAP_F32, 500), most = SPEC(NEAP_F32, 512);
        neap_tensor *x = sample(context, most);
        neap_profile *profile = NULL;
        const neap_profile_options options = {sizeof options, &x, .runs = 1};
        if (way == 1) {
            TRY(neap_pipeline_prepare_range(p, &least, &most, NULL, &error));
        } else if (way == 2) {
            TRY(neap_pipeline_profile(p, &options, &profile, &error));
        }
        run_and_note(p, most);
        neap_profile_release(profile);
        neap_tensor_release(x);
        neap_pipeline_release(p);
        neap_context_release(context);
    }
}

void ranges(void)
{
    neap_error error;
    neap_context *context = open_context(
        (neap_context_options){.limits = &(neap_limits){sizeof(neap_limits), .plans = 1}});
    neap_graph *graph = parse_graph(
        context, "inputs: {x: {type: f32, shape: [N, 8]}}\nparams: {gain: 2, radius: 1}\n"
                 "constants: {w: {value: 0.5, shape: [8, 8]}}\n"
                 "outputs: {y: 'softmax(matmul(box_blur(x, radius), w) * gain + x / N)'}\n");
    neap_pipeline *p = compile_graph(graph, (neap_compile_options){.budget_ms = 1e6});
    TRY(neap_pipeline_prepare_range(p, &SPEC(NEAP_F32, 1, 8), &SPEC(NEAP_F32, 9, 8), NULL, &error));
    run_and_note(p, SPEC(NEAP_F32, 7, 8));
    TRY(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("gain", FLOAT(0.5))), &error));
    run_and_note(p, SPEC(NEAP_F32, 2, 8));
    run_and_note(p, SPEC(NEAP_F32, 10, 8));
    TRY(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("radius", INT(2))), &error));
    run_and_note(p, SPEC(NEAP_F32, 7, 8));
    neap_pipeline_release(p);
    neap_context_release(context);
}

#define STREAM(more)                                                                         \
    "inputs: {x: {type: f32, shape: [N, C]}}\nstate: {peak: {shape: [C], next: 'max(peak, "  \
    "reduce_max(x, 0))'}}\ngraphs:\n  inner: {inputs: {v: f32}, state: {n: {next: n + 1}}, " \
    "outputs: {w: v * n}}\nnodes:\n  low: biquad(x, 900)\n  late: delay(low, frames=20)\n"   \
    "  cut: blocks(late, graph=inner, size=8, hop=4)\noutputs: {y: 'cut + peak" more "'}\n"

void stream_state(void)
{
    neap_error error;
    const neap_spec block = SPEC(NEAP_F32, 16, 2);
    neap_context *context = open_context((neap_context_options){0});
    neap_pipeline *p = compile_graph(parse_graph(context, STREAM("")), (neap_compile_options){0});
    neap_pipeline *twin =
        compile_graph(parse_graph(context, STREAM("")), (neap_compile_options){0});
    TRY(neap_pipeline_prepare(p, &block, NULL, &error));
    run_and_note(p, block);
    run_and_note(p, SPEC(NEAP_F32, 24, 2));

    char snapshot[8192];
    size_t size = 0;
    TRY(neap_pipeline_snapshot(p, snapshot, sizeof snapshot, &size, &error));
    note(snapshot, size);
    TRY(neap_pipeline_restore(twin, snapshot, size, &error));
    run_and_note(twin, block);
    TRY(neap_pipeline_reset(twin, &error));
    const neap_arg peaks = LIST(INT(3), INT(4));
    TRY(neap_pipeline_set_state(twin, 0, &peaks, &error));
    neap_tensor *peak = NULL;
    TRY(neap_pipeline_state(twin, 0, &peak, &error));
    note_tensor(&peak);

    neap_graph *next = parse_graph(context, STREAM(" + resample(fir(x, [1, 2]), 1, 1)"));
    TRY(neap_pipeline_reload(p, next, &error));
    run_and_note(p, block);
    neap_graph_release(next);
    neap_pipeline_release(twin);
    neap_pipeline_release(p);
    neap_context_release(context);
}

static neap_status pass_on(const neap_call *call, neap_tensor *const *operands,
                           neap_tensor *const *results, neap_error *error)
{
    (void)call;
    return neap_tensor_copy_in(results[0], neap_tensor_data(operands[0]), error);
}

static neap_status build_square(const neap_call *call, neap_graph *graph,
                                const neap_value **results, neap_error *error)
{
    neap_values made;
    neap_status status = neap_graph_add(graph, "mul", ITEMS(neap_arg, call->args[0], call->args[0]),
                                        call->site, &made, error);
    *results = status == NEAP_OK ? made.items[0] : NULL;
    return status;
}

static void release_user(void *user)
{
    (void)user;
    count_resource(-1);
}

/* A derived context with the operations `pass` and `square`. */
static neap_context *open_extended_context(int threads)
{
    neap_error error;
    neap_context *parent = open_context((neap_context_options){.threads = threads});
    neap_context *context = NULL;
    const neap_definition pass = {sizeof pass,
                                  "pass",
                                  "Copies.",
                                  PARAMETERS({"x"}),
                                  .run = pass_on,
                                  .keeps_tensors = true,
                                  .release = release_user};
    const neap_definition square = {sizeof square, "square", PARAMETERS({"x"}),
                                    .build = build_square};
    TRY(neap_operation_define(parent, &pass, NULL, &error));
    count_resource(1);
    TRY(neap_context_derive(parent, NULL, &context, &error));
    TRY(neap_operation_define(context, &square, NULL, &error));
    neap_context_release(parent);
    return context;
}

static neap_status do_job(neap_pipeline *p, bool in_background, neap_tensor *x, neap_tensor **y,
                          neap_error *error)
{
    neap_job *job = NULL;
    neap_status status =
        (in_background ? neap_pipeline_start : neap_pipeline_begin)(p, &x, NULL, &job, error);
    status = status ? status : neap_job_step(job, 0.01, NULL, error);
    status = status ? status : neap_job_wait(job, error);
    *y = status == NEAP_OK ? neap_tensor_retain(neap_job_output(job, 0)) : NULL;
    neap_job_release(job);
    return status;
}

void jobs(void)
{
    neap_error error;
    neap_context *context = open_extended_context(4);
    neap_graph *graph = parse_graph(context, "inputs: {x: f32}\nstate: {n: {next: n + 1}}\n"
                                             "outputs: {y: 'pass(square(" HEAVY ") + n) * 2'}\n");
    neap_pipeline *p = compile_graph(graph, (neap_compile_options){0});
    neap_tensor *whole = sample(context, SPEC(NEAP_F32, 512));
    const neap_wrap_options every_other = {sizeof every_other, (int64_t[]){8},
                                           .release = release_user};
    neap_tensor *x = NULL, *y = NULL;
    TRY(neap_tensor_wrap(context, &SPEC(NEAP_F32, 256), neap_tensor_edit(whole), &every_other, &x,
                         &error));
    count_resource(1);
    TRY(do_job(p, true, whole, &y, &error));
    note_tensor(&y);
    TRY(do_job(p, false, x, &y, &error));
    note_tensor(&y);
    neap_pipeline_release(p);
    neap_tensor_release(x);
    neap_tensor_release(whole);
    neap_context_release(context);
}

static void compute(neap_context *context, neap_immediate *immediate, const char *name,
                    const neap_arg *args, size_t count)
{
    neap_error error;
    const neap_operation *operation = NULL;
    neap_tensors results;
    TRY(neap_context_operation_find(context, name, &operation, &error));
    TRY(neap_immediate_run(immediate, operation, args, count, &results, &error));
    for (size_t i = 0; i < results.count; i++) {
        note_tensor(&(neap_tensor *){neap_tensor_retain(results.items[i])});
    }
}
#define COMPUTE(name, ...) compute(context, immediate, name, ITEMS(neap_arg, __VA_ARGS__))

void immediate_operations(void)
{
    neap_error error;
    neap_context *context = open_extended_context(1);
    neap_immediate *immediate = NULL;
    TRY(neap_immediate_create(context, &immediate, &error));
    neap_arg x = neap_arg_tensor(sample(context, SPEC(NEAP_F32, 6, 6)));
    for (int round = 1; round <= 2; round++) {
        COMPUTE("mul", x, FLOAT(round));
        COMPUTE("matmul", x, x);
        COMPUTE("top_k", x, INT(round));
        COMPUTE("concat", LIST(x, x));
        COMPUTE("random_uniform", INTS(4));
        COMPUTE("square", x);
        COMPUTE("pass", x);
    }
    neap_immediate_release(immediate);
    neap_tensor_release(x.as.tensor);
    neap_context_release(context);
}
