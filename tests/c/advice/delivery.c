/* Lists of advisories, on_advisory and silencing. */
#include "support/advice.h"

#include <math.h>
#include <string.h>

static const char wraps[] = "inputs: {x: {type: u8, shape: [N]}}\nnodes:\n  twice: x * 2\n"
                            "  more: x + 9\noutputs: [twice, more]\n";

typedef struct listener {
    neap_pipeline *pipeline;
    int heard, releases;
    char latest[32];
    bool lets_go;
} listener;

static void hear(void *user, const neap_advisory *advisory)
{
    listener *l = user;
    l->heard++;
    (void)strncpy(l->latest, advisory->code, sizeof l->latest - 1);
    if (advisory->can_apply) {
        neap_error error;
        assert_ok(neap_pipeline_apply(l->pipeline, advisory->code, advisory->node, &error));
    }
    if (l->lets_go) {
        neap_pipeline_release(l->pipeline);
    }
}

static void note_release(void *user)
{
    ((listener *)user)->releases++;
}

static neap_pipeline *compile(neap_graph *graph, listener *l)
{
    neap_error error;
    neap_pipeline *p = NULL;
    neap_compile_options options = {sizeof options, .on_advisory = l ? hear : NULL,
                                    .advisory_user = l,
                                    .advisory_release = l ? note_release : NULL};
    options.context = context_with((neap_context_options){.threads = 1});
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    neap_context_release(options.context);
    neap_graph_release(graph);
    return l ? (l->pipeline = p) : kept_pipeline(p);
}

static void on_advisory_gets_each_once(void **state)
{
    (void)state;
    neap_error error;
    listener l = {0};
    neap_pipeline *p = compile(yaml_graph(wraps), &l);
    neap_arg x = COUNTING("u8[5]");
    assert_ok(neap_pipeline_prepare(p, neap_tensor_spec(x.as.tensor), NULL, &error));
    assert_int_equal(l.heard, 2);
    for (int i = 0; i < 40; i++) {
        RUN_ON(p, x);
    }
    assert_int_equal(l.heard, 4);
    assert_string_equal(l.latest, "output_allocated");

    neap_graph *again = yaml_graph(wraps);
    assert_ok(neap_pipeline_reload(p, again, &error));
    neap_graph_release(again);
    RUN_HOT(p, x);
    assert_true(l.heard == 4 && l.releases == 0);
    neap_pipeline_release(p);
    assert_int_equal(l.releases, 1);
}

static void on_advisory_may_apply_or_release(void **state)
{
    (void)state;
    neap_error error;
    listener l = {0};
    neap_pipeline *p = compile(yaml_graph("inputs: {x: {}}\noutputs: {y: x + 1}"), &l);
    neap_arg all = COUNTING("f32[40]");
    for (int size = 10; size < 20; size++) {
        neap_arg part = vector_within(all, 0, size, 1);
        assert_ok(run_into(p, part, part, &error));
    }
    assert_true(l.heard == 1 && strcmp(l.latest, "replanned") == 0);
    neap_pipeline_release(p);

    l = (listener){.lets_go = true};
    RUN_ON(compile(yaml_graph(wraps), &l), COUNTING("u8[5]"));
    assert_true(l.heard == 1 && l.releases == 1);
}

static void a_job_tells_when_it_has_ended(void **state)
{
    (void)state;
    neap_error error;
    listener l = {0};
    neap_pipeline *p = compile(yaml_graph(wraps), &l);
    neap_arg x = COUNTING("u8[5]");
    neap_job *job = NULL;
    assert_ok(neap_pipeline_begin(p, &x.as.tensor, NULL, &job, &error));
    neap_advisories *list = NULL;
    assert_fails(neap_pipeline_advisories(p, &list, &error), NEAP_ERROR_BUSY, "job");
    assert_int_equal(l.heard, 0);
    assert_ok(neap_job_wait(job, &error));
    assert_int_equal(l.heard, 2);
    neap_job_release(job);
    neap_pipeline_release(p);
}

static void a_pipeline_silences_a_node_or_all(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = compile(yaml_graph(wraps), NULL);
    assert_fails(neap_pipeline_silence(p, "narow_type", NULL, &error), NEAP_ERROR_NAME,
                 "did you mean 'narrow_type'");
    assert_fails(neap_pipeline_silence(p, "narrow_type", "twise", &error), NEAP_ERROR_NAME,
                 "did you mean 'twice'");
    assert_fails(neap_pipeline_silence(p, NULL, NULL, &error), NEAP_ERROR_ARGUMENT, "code");
    assert_ok(neap_pipeline_silence(p, "wide_type", NULL, &error));
    assert_ok(neap_pipeline_silence(p, "narrow_type", "twice", &error));
    neap_graph *again = yaml_graph(wraps);
    assert_ok(neap_pipeline_reload(p, again, &error));
    neap_graph_release(again);
    assert_advised(p, "narrow_type", 4, "at 'more'");
    assert_ok(neap_pipeline_silence(p, "NARROW_TYPE", NULL, &error));
    assert_not_advised(p);
}

static void a_graph_takes_its_silences_into_a_caller(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *inner = yaml_graph(wraps), *outer = NULL;
    const neap_value *more = neap_graph_port(inner, NEAP_OUTPUTS, 1)->value, *x = NULL;
    assert_ok(neap_graph_silence_value(inner, "narrow_type", more, NULL, &error));
    assert_advised(compile(neap_graph_retain(inner), NULL), "narrow_type", 3, "at 'twice'");

    neap_values results = {0};
    assert_ok(neap_graph_create(op_context(), &outer, &error));
    assert_ok(neap_graph_input(outer, "x", &neap_graph_port(inner, NEAP_INPUTS, 0)->pattern, NULL,
                               &x, &error));
    assert_ok(neap_graph_call(outer, inner, ITEMS(neap_arg, neap_arg_value(x)),
                              &(neap_site){.node = "part"}, &results, &error));
    neap_graph_release(inner);
    assert_ok(neap_graph_output(outer, "a", results.items[0], NULL, &error));
    assert_ok(neap_graph_output(outer, "b", results.items[1], NULL, &error));
    assert_advised(compile(neap_graph_retain(outer), NULL), "narrow_type", 3, "twice': mul");
    assert_ok(neap_graph_silence(outer, "narrow_type", "part", NULL, &error));
    assert_not_advised(compile(outer, NULL));
}

static void a_binding_adds_its_own(void **state)
{
    (void)state;
    neap_error error;
    neap_advisories *list = NULL;
    const neap_site first = {"a.lua", 3}, second = {"a.lua", 9};
    assert_ok(neap_advisories_create(op_context(), &list, &error));
    assert_ok(neap_advisories_add(list, "eager_loop", &first, "slow", "mend", 5, 1, &error));
    assert_ok(neap_advisories_add(list, "eager_loop", &second, "slow", "mend", 8, 1, &error));
    assert_ok(neap_advisories_add(list, "eager_loop", &first, "slower", "mend", 2500, 2, &error));
    assert_fails(neap_advisories_add(list, "eager", NULL, "", "", 1, 1, &error), NEAP_ERROR_NAME,
                 "no advisory 'eager'");
    assert_fails(neap_advisories_add(list, "eager_loop", NULL, "", "", NAN, 1, &error),
                 NEAP_ERROR_ARGUMENT, "cost");
    assert_string_equal(
        neap_advisories_at(list, 0)->text,
        "a.lua:3: warning [eager_loop]: slower (about 2.5 ms per run)\n  fix: mend");
    assert_string_equal(neap_advisories_at(list, 1)->severity, "info");
    assert_null(neap_advisories_at(list, 2));
    neap_advisories_release(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_advisory_gets_each_once),
        cmocka_unit_test(on_advisory_may_apply_or_release),
        cmocka_unit_test(a_job_tells_when_it_has_ended),
        cmocka_unit_test(a_pipeline_silences_a_node_or_all),
        cmocka_unit_test(a_graph_takes_its_silences_into_a_caller),
        cmocka_unit_test(a_binding_adds_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
