#include "support/pipelines.h"

#include <stdio.h>
#include <string.h>

static const char blur[] = "inputs:\n  x: {}\nparams:\n  sigma: 1\nnodes:\n"
                           "  y: gaussian_blur(x, sigma) + 1\noutputs:\n  - y\n";

/* Checks that there is just this advisory, or none if `code` is NULL, and releases the pipeline. */
static void check_advice(neap_pipeline *p, const char *code, int line, const char *words)
{
    neap_error error;
    neap_advisories *list = NULL;
    assert_ok(neap_pipeline_advisories(p, &list, &error));
    neap_pipeline_release(p);
    const neap_advisory *first = neap_advisories_at(list, 0);
    assert_string_equal(first ? first->code : "", code ? code : "");
    if (first) {
        assert_string_equal(first->file, "t.yaml");
        assert_int_equal(first->line, line);
        assert_non_null(strstr(first->text, words));
        assert_true(*first->node && *first->fix && first->cost_us > 0 && first->count > 0);
        assert_null(neap_advisories_at(list, 1));
    }
    neap_advisories_release(list);
}

static neap_pipeline *run_often(neap_pipeline *p, int shapes, int sigmas)
{
    for (int i = 0; i < 24; i++) {
        neap_error error;
        char spec[32];
        (void)snprintf(spec, sizeof spec, "f32[9, %d]", 20 + i % shapes);
        assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("sigma", INT(i % sigmas))), &error));
        assert_ok(run_into(p, COUNTING(spec), COUNTING(spec), &error));
    }
    return p;
}

static void a_steady_pipeline_gets_none(void **state)
{
    (void)state;
    check_advice(run_often(PIPELINE(blur), 2, 1), NULL, 0, "");
}

static void replanned_names_what_changes(void **state)
{
    (void)state;
    check_advice(run_often(PIPELINE(blur), 24, 1), "replanned", 2,
                 "shape of 'x' made 23 of 24 runs");
    check_advice(run_often(PIPELINE(blur), 1, 24), "replanned", 4, "value of 'sigma'");
}

static void output_allocated_needs_a_hot_loop(void **state)
{
    (void)state;
    for (int runs = 2; runs <= 20; runs += 18) {
        neap_pipeline *p = PIPELINE(blur);
        for (int i = 0; i < runs; i++) {
            RUN_ON(p, COUNTING("f32[9, 20]"));
        }
        assert_int_equal(stats_of(p).allocations, 1);
        check_advice(p, runs > 2 ? "output_allocated" : NULL, 8, "720 bytes for 'y'");
    }
}

static void slow_path_names_what_holds_it_back(void **state)
{
    (void)state;
    neap_pipeline *p = PIPELINE(blur);
    RUN_ON(p, COUNTING("f64[90, 200]"));
    check_advice(p, "slow_path", 6, "f64 stencils");
    const char *const *isas = neap_context_describe(op_context())->isas;
    p = pipeline_in((neap_context_options){.isa = "scalar"}, blur);
    assert_string_equal(stats_of(p).isa, "scalar");
    check_advice(run_often(p, 1, 1), isas[1] ? "slow_path" : NULL, 6, "held at scalar");
    p = pipeline_in((neap_context_options){.jit = NEAP_OFF}, blur);
    check_advice(run_often(p, 1, 1), isas[1] ? "slow_path" : NULL, 6, "the JIT is off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_pipeline_gets_none),
        cmocka_unit_test(replanned_names_what_changes),
        cmocka_unit_test(output_allocated_needs_a_hot_loop),
        cmocka_unit_test(slow_path_names_what_holds_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
