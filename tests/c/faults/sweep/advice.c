/* Scenarios that ask a pipeline how it is doing. */
#include "scenarios.h"

#include "support/layers.h"

static void hear(void *user, const neap_advisory *advisory)
{
    *(bool *)user |= advisory->text[0] != '\0';
}

void advisories(void)
{
    neap_error error;
    hasten_clock(true);
    neap_context *context = open_context((neap_context_options){0});
    neap_graph *graph = parse_graph(context, "inputs: {x: {type: u8, shape: [N]}}\n"
                                             "outputs: {y: 'cast(x + x, f32) * cast(x, f64)'}\n");
    neap_pipeline *p = compile_graph(neap_graph_retain(graph), (neap_compile_options){0});
    for (int64_t size = 1; size <= 10; size++) {
        run_and_note(p, SPEC(NEAP_U8, size));
    }
    TRY(neap_pipeline_silence(p, "output_allocated", NULL, &error));
    neap_advisories *list = NULL;
    TRY(neap_pipeline_advisories(p, &list, &error));
    TRY(neap_advisories_add(list, "eager_loop", NULL, "It is slow.", "Use a graph.", 1, 1, &error));
    neap_advisories_release(list);
    TRY(neap_pipeline_apply(p, "replanned", "x", &error));
    run_and_note(p, SPEC(NEAP_U8, 5));
    neap_pipeline_release(p);

    /* News that found no memory is told after a later run. */
    bool has_heard = false;
    p = compile_graph(graph,
                      (neap_compile_options){.on_advisory = hear, .advisory_user = &has_heard});
    run_and_note(p, SPEC(NEAP_U8, 5));
    neap_tensor *x = sample(context, SPEC(NEAP_U8, 5));
    for (int i = 0; i < 100 && !has_heard; i++) {
        neap_tensor *y = NULL;
        assert_ok(neap_pipeline_run(p, &x, &y, &error));
        neap_tensor_release(y);
    }
    assert_true(has_heard);
    hasten_clock(false);
    neap_tensor_release(x);
    neap_pipeline_release(p);
    neap_context_release(context);
}

/* It has too many threads, repacks its weights, breaks a fusion, meets denormals and is late. */
void trials(void)
{
    neap_error error;
    hasten_clock(true);
    const int threads = neap_context_describe(op_context())->usable_cores + 1;
    neap_context *context = open_context((neap_context_options){.threads = threads});
    neap_graph *graph = parse_graph(
        context,
        "inputs: {x: f32}\nparams: {w: {default: 1e-41, shape: [64, 64]}}\n"
        "nodes: {t: 'tile(x, [128, 1])', soft: 'box_blur(t)', y: 'matmul(sobel(soft).dx, w)'}\n"
        "outputs: [y, soft]\n");
    neap_pipeline *p = compile_graph(graph, (neap_compile_options){.budget_ms = 0.01});
    const neap_spec row = SPEC(NEAP_F32, 1, 64);
    TRY(neap_pipeline_prepare(p, &row, NULL, &error));
    neap_tensor *x = sample(context, row);
    neap_tensor *outputs[2] = {0};
    for (int i = 0; i < 10; i++) {
        TRY(neap_pipeline_run(p, &x, outputs, &error));
    }
    neap_advisories *list = NULL;
    TRY(neap_pipeline_advisories(p, &list, &error));
    neap_advisories_release(list);
    TRY(neap_pipeline_apply(p, "thread_count", NULL, &error));
    TRY(neap_pipeline_run(p, &x, outputs, &error));
    note_tensor(&outputs[0]);
    note_tensor(&outputs[1]);
    hasten_clock(false);
    neap_tensor_release(x);
    neap_pipeline_release(p);
    neap_context_release(context);
}

static void ignore_dump(void *user, const char *pass, const char *text)
{
    (void)user, (void)pass, (void)text;
}

void profiles(void)
{
    neap_error error;
    neap_context *context =
        open_context((neap_context_options){.threads = 2, .memory_limit = 1 << 20});
    neap_graph *graph = parse_graph(context, "inputs: {x: {type: f32, shape: [4, 8]}}\n"
                                             "outputs: {y: 'softmax(delay(x, frames=3) * 2)'}\n");
    neap_pipeline *p = compile_graph(graph, (neap_compile_options){.dump = ignore_dump});
    run_and_note(p, SPEC(NEAP_F32, 4, 8));
    neap_profile *profile = NULL;
    const neap_profile_options options = {sizeof options, .runs = 1};
    TRY(neap_pipeline_profile(p, &options, &profile, &error));
    for (size_t i = 0; neap_profile_node_at(profile, i); i++) {
        note_text(neap_profile_node_at(profile, i)->name);
    }
    neap_profile_release(profile);
    run_and_note(p, SPEC(NEAP_F32, 4, 8));
    neap_pipeline_release(p);
    neap_context_release(context);
}
