/* A decimal comma in a graph gets a message, and one in the host's locale changes nothing. */
#include "support/pipelines.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define PARAM(text) "outputs: [p]\nparams:\n  p: " text "\n"
#define NODE(text) "outputs: [y]\ninputs: {x: {type: f32, shape: [2]}}\nnodes:\n  y: " text "\n"

static void a_decimal_comma_is_named_once(void **state)
{
    (void)state;
    static const char *const texts[] = {
        PARAM("0,5"),
        PARAM("'0,5'"),
        PARAM("{default: 0,5, max: 1}"),
        PARAM("{default: 1, min: -0,5}"),
        PARAM("[0,5; 1,25]"),
        PARAM("\n    - 0,5\n    - 1"),
        PARAM("{default: [0,5, 1,0], shape: [2]}"),
        "outputs: [p]\nparams: {p: 0,5, q: 1}",
        "inputs: {x: f32}\noutputs: {y: x * 0,5 + 1}",
        NODE("x * 0,5"),
        NODE("x * [0,5, 1,5]"),
        NODE("max(x, 0,5)"),
        NODE("leaky_relu(x, alpha=0,5)"),
        NODE("gaussian_blur(x, 1,5)"),
        NODE("{op: leaky_relu, inputs: x, alpha: 0,5}"),
        NODE("{op: mul, inputs: [x, 0,5]}"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const neap_error *error = refusal_of(texts[i], NULL);
        if (!strstr(error->message, "decimal point") || strchr(error->message, '\n')) {
            fail_msg("%s\n%s", texts[i], error->message);
        }
    }
}

static void count_warning(void *user, neap_log_level level, const char *message)
{
    *(int *)user +=
        level == NEAP_LOG_WARNING && strstr(message, "t.yaml:") && strstr(message, "decimal point");
}

static void an_ambiguous_list_loads_with_a_warning(void **state)
{
    (void)state;
    static const char *const texts[] = {
        PARAM("[0,5, 1,25]"),
        PARAM("[[1, 2, 3], [1, -0,5]]"),
        "outputs: [c]\nconstants: {c: [1, 2,5]}",
        "state: {s: {init: [1, 2,5], next: s}}",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        int warnings = 0;
        const neap_log log = {sizeof log, &warnings, count_warning};
        neap_pipeline_release(pipeline_in((neap_context_options){.log = &log}, texts[i]));
        assert_int_equal(warnings, 1);
    }
}

static void commas_without_spaces_still_separate(void **state)
{
    (void)state;
    static const char *const texts[] = {
        PARAM("[1,0,0,1]"),
        PARAM("[1,0,0, 1]"),
        PARAM("[1.0,0, 0,1]"),
        PARAM("[1,0,\n    0,1]"),
        PARAM("{default: [1,0, 0,1], shape: [4]}"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_tensor(result_of(yaml_graph(texts[i]), LEFT_OUT), 0, TENSOR("f32[4]", 1, 0, 0, 1));
    }
    assert_tensor(result_of(yaml_graph(PARAM("{default: [1,2, 3], type: u8}")), LEFT_OUT), 0,
                  TENSOR("u8[3]", 1, 2, 3));
    assert_tensor(result_of(yaml_graph(NODE("clip(x, 0,5)")), TENSOR("f32[2]", -1, 7)), 0,
                  TENSOR("f32[2]", 0, 5));
    assert_null(strstr(refusal_of(NODE("x * [1,2,3]"), NULL)->message, "decimal"));
}

static void append_file(long_text *text, const char *path)
{
    char contents[1024] = "";
    scratch_load(path, contents, sizeof contents);
    append(text, "%s", contents);
}

/* The texts that hold numbers: a saved graph, a tensor, errors and a tuning file. */
static long_text observe(void)
{
    neap_error error;
    long_text seen = {0};
    neap_graph *graph = yaml_graph("params: {p: {default: [1234.5, 1e-7], min: -0.25}}\n"
                                   "outputs: {y: 'leaky_relu(p, 0.125) * 1.5'}");
    assert_ok(neap_graph_save(graph, "saved.yaml", &error));
    neap_graph_release(graph);
    append_file(&seen, "saved.yaml");
    char text[NEAP_TENSOR_TEXT];
    neap_arg result = result_of(loaded_graph("saved.yaml"), LEFT_OUT);
    append(&seen, "%s", neap_tensor_format(result.as.tensor, text, sizeof text));
    append(&seen, "%s", refusal_of(PARAM("{default: 2.5, max: 1.25}"), NULL)->message);

    neap_context *context = NULL;
    neap_context_options options = {sizeof options, .threads = 1, .tuning_file = "tuning"};
    assert_ok(neap_context_create(&options, &context, &error));
    assert_ok(neap_tuning_save(context, &(neap_tuning){sizeof(neap_tuning), 123456}, &error));
    neap_context_release(context);
    append_file(&seen, "tuning");
    assert_ok(neap_context_create(&options, &context, &error));
    assert_int_equal(neap_context_tuning(context)->values->depth_bytes, 123456);
    neap_context_release(context);
    return seen;
}

static void the_hosts_locale_changes_no_text(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8") && !setlocale(LC_ALL, "fr_FR.UTF-8")) {
        skip();
    }
    long_text local = observe();
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
    long_text usual = observe();
    assert_string_equal(local.chars, usual.chars);
    assert_non_null(strstr(local.chars, "[1851.75, "));
    free(local.chars);
    free(usual.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decimal_comma_is_named_once),
        cmocka_unit_test(an_ambiguous_list_loads_with_a_warning),
        cmocka_unit_test(commas_without_spaces_still_separate),
        cmocka_unit_test(the_hosts_locale_changes_no_text),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
