#include "support/yaml_graphs.h"

#include <stdlib.h>
#include <string.h>

/* Nodes begin on line 4. */
#define NODES(lines) \
    "inputs: {image: {type: f32, shape: [H, 3]}}\noutputs: [y]\nnodes:\n" lines "\n"
#define ONLY(section) "outputs: []\n" section "\n"

static void unknown_names_get_a_suggestion(void **state)
{
    (void)state;
    assert_refused(NODES("  y: 1 + imgae"), NEAP_ERROR_NAME, 4, 10, "did you mean 'image'");
    assert_refused(NODES("  y: 1 + Image"), NEAP_ERROR_NAME, 4, 10, "did you mean 'image'");
    assert_refused(NODES("  y: 2 * csat(image, u8)"), NEAP_ERROR_NAME, 4, 10, "mean 'cast'");
    assert_refused(NODES("  y: cast(image, u8, ronding=up)"), NEAP_ERROR_NAME, 4, 22, "'rounding'");
    assert_refused(NODES("  y:\n    op: cast\n    inputs: image\n    tpye: u8"), NEAP_ERROR_NAME, 7,
                   5, "did you mean 'type'");
    assert_refused(NODES("  y: top_k(image, 1).indexes"), NEAP_ERROR_NAME, 4, 22, "'indices'");
    assert_refused(NODES("  y: top_k(image, 1).2"), NEAP_ERROR_NAME, 4, 22, "no result '2'");
    assert_refused(NODES("  a-b: 1\n  y: image + a-1"), NEAP_ERROR_NAME, 5, 14, "unknown name 'a'");
    assert_refused(NODES("  a-1: 1\n  y: image + a-1"), NEAP_ERROR_NAME, 5, 14, "`a-1`");
    assert_refused("input: {x: f32}\noutputs: [x]", NEAP_ERROR_NAME, 1, 1, "mean 'inputs'");
    assert_refused("inputs: {x: {type: f23, shape: [N]}}\noutputs: [N]", NEAP_ERROR_TYPE, 1, 20,
                   "did you mean 'f32'");
}

static void places_are_exact_however_the_text_is_written(void **state)
{
    (void)state;
    assert_refused(NODES("  é: 1\n  y: é + é + bad"), NEAP_ERROR_NAME, 5, 14, "'bad'");
    assert_refused(NODES("  y: &a  'cast(image, ''u8'') + bad'"), NEAP_ERROR_NAME, 4, 33, "'bad'");
    assert_refused(NODES("  y: \"\\u0069mage\\t+\\\n    bad\""), NEAP_ERROR_NAME, 5, 5, "'bad'");
    assert_refused(NODES("  y: image +\r\n\r\n     1 + bad"), NEAP_ERROR_NAME, 6, 10, "'bad'");
    assert_refused(NODES("  y: >- # note\n    image\n      + bad"), NEAP_ERROR_NAME, 6, 9, "'bad'");
    assert_refused(NODES("  y: abs(image) + [1, 2]"), NEAP_ERROR_SHAPE, 4, 17, "node 'y'");
    assert_refused(NODES("  y: image\n  unused: 1 + reshape(H, [2])"), NEAP_ERROR_SHAPE, 5, 15,
                   "node 'unused'");
}

static void bad_expressions_are_explained(void **state)
{
    (void)state;
    assert_refused(NODES("  y: image +"), NEAP_ERROR_SYNTAX, 4, 13, "expected a value");
    assert_refused(NODES("  y: abs(image"), NEAP_ERROR_SYNTAX, 4, 15, "')'");
    assert_refused(NODES("  y: 0 < image < 1"), NEAP_ERROR_SYNTAX, 4, 16, "do not chain");
    assert_refused(NODES("  y: image ** 2"), NEAP_ERROR_SYNTAX, 4, 12, "'^'");
    assert_refused(NODES("  y: image && image"), NEAP_ERROR_SYNTAX, 4, 12, "'and'");
    assert_refused(NODES("  y: image * 1,5"), NEAP_ERROR_SYNTAX, 4, 15, "decimal point");
    assert_refused(NODES("  y: image – 1"), NEAP_ERROR_SYNTAX, 4, 12, "typographic");
    assert_refused(NODES("  y: image * 2x"), NEAP_ERROR_SYNTAX, 4, 14, "'2x' is not a number");
    assert_refused(NODES("  y: 1 + `image"), NEAP_ERROR_SYNTAX, 4, 10, "never closed");
    assert_refused(NODES("  y: image[[0, 1]]"), NEAP_ERROR_TYPE, 4, 12, "gather");
    assert_refused(NODES("  y:"), NEAP_ERROR_SYNTAX, 4, 5, "found nothing");
    assert_refused(NODES("  y: {inputs: [image]}"), NEAP_ERROR_SYNTAX, 4, 6, "'op'");
}

static void what_yaml_breaks_must_be_quoted(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "inputs: {x: f32}\noutputs: [y]\nnodes: {y: clip(x, 0, 1), z: x}",
        "inputs: {x: f32}\noutputs: [y]\nnodes: {y: x[0]}",
        "inputs: {x: f32}\noutputs: [y]\nnodes: {y: {op: abs, inputs: [min(x, 1)]}}",
        "inputs: {x: f32}\nnodes:\n  y: !x\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: ! x\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: [1,2] * x\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: [1,2] + x\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: x[0: 3]\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: `x` + 1\noutputs: [y]",
        "inputs: {x: f32}\nnodes:\n  y: - x\noutputs: [y]",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const neap_error *error = refusal_of(texts[i], NULL);
        if (error->code != NEAP_ERROR_SYNTAX || error->line != 3 ||
            !strstr(error->message, "quote this expression") || strchr(error->message, '\n')) {
            fail_msg("%s\n%s", texts[i], error->message);
        }
    }
}

static void bad_yaml_is_explained(void **state)
{
    (void)state;
    assert_refused("", NEAP_ERROR_SYNTAX, 1, 1, "empty");
    assert_refused("```yaml\noutputs: []\n```\n", NEAP_ERROR_SYNTAX, 1, 1, "Markdown");
    assert_refused("- a\n", NEAP_ERROR_SYNTAX, 1, 1, "found a list");
    assert_refused("nodes:\n\ty: 1\n", NEAP_ERROR_SYNTAX, 2, 1, "tab");
    assert_refused("nodes:\n  y: 1\n   z: 2\n", NEAP_ERROR_SYNTAX, 3, 5, "indentation");
    assert_refused("name: x\ndescription: caf\xE9 noir\n", NEAP_ERROR_SYNTAX, 2, 17, "UTF-8");
    assert_refused("name: \"a\\0b\"\n", NEAP_ERROR_SYNTAX, 1, 7, "zero");
    assert_refused("outputs: []\n---\noutputs: []\n", NEAP_ERROR_SYNTAX, 3, 1, "second");
    assert_refused("nodes: *a\n", NEAP_ERROR_NAME, 1, 8, "no anchor");
    assert_refused("nodes: &a [*a]\n", NEAP_ERROR_CYCLE, 1, 12, "contains itself");
    assert_refused("nodes: {y: 1}\n", NEAP_ERROR_ARGUMENT, 2, 1, "no 'outputs'");
    assert_refused("neap: 2\nnovelty: 1\n", NEAP_ERROR_UNSUPPORTED, 1, 7, "version 2");
}

static void repeats_name_both_lines(void **state)
{
    (void)state;
    assert_refused(NODES("  y: 1\n  z: 2\n  y: 3"), NEAP_ERROR_NAME, 6, 3, "line 4 and on line 6");
    assert_refused("outputs: []\nOutputs: []", NEAP_ERROR_NAME, 2, 1, "line 1 and on line 2");
    assert_refused(NODES("  y: 1\n  image: 2"), NEAP_ERROR_NAME, 5, 3, "an input, on line 1");
    assert_refused(NODES("  y: 1\n  H: 2"), NEAP_ERROR_NAME, 5, 3, "a dimension, on line 1");
    assert_refused("nodes: {y: 1}\noutputs: [y, y]", NEAP_ERROR_NAME, 2, 14, "'y'");
}

static void bad_declarations_are_explained(void **state)
{
    (void)state;
    assert_refused(ONLY("params:\n  p: 1,5"), NEAP_ERROR_SYNTAX, 3, 7, "decimal point");
    assert_refused(ONLY("params: {p: {default: 1,5}}"), NEAP_ERROR_SYNTAX, 2, 24, "decimal point");
    assert_refused(ONLY("params: {p: yes}"), NEAP_ERROR_SYNTAX, 2, 13, "expected a number");
    assert_refused(ONLY("params: {p: {max: 1}}"), NEAP_ERROR_ARGUMENT, 2, 10, "'default'");
    assert_refused(ONLY("params: {p: {default: 2, max: 1}}"), NEAP_ERROR_RANGE, 2, 10, "got 2");
    assert_refused(ONLY("params: {p: [[1], [2, 3]]}"), NEAP_ERROR_SHAPE, 2, 14, "one shape");
    assert_refused(ONLY("constants: {c: {value: [1, 256], type: u8}}"), NEAP_ERROR_RANGE, 2, 28,
                   "256");
    assert_refused(ONLY("constants: {c: {value: [1], shape: [2]}}"), NEAP_ERROR_SHAPE, 2, 24,
                   "2 elements");
    assert_refused(ONLY("inputs: {x: {shape: [2.5]}}"), NEAP_ERROR_SHAPE, 2, 22, "whole number");
    assert_refused(ONLY("inputs: {x: {shape: [H*2]}}"), NEAP_ERROR_SYNTAX, 2, 22, "a size or");
    assert_refused(ONLY("inputs: {x: {shape: 3}}"), NEAP_ERROR_SYNTAX, 2, 21, "brackets");
}

static void a_cycle_names_its_members(void **state)
{
    (void)state;
    assert_refused(NODES("  y: a\n  a: b + 1\n  b: c * a\n  c: image"), NEAP_ERROR_CYCLE, 5, 3,
                   "a -> b -> a");
    assert_refused(NODES("  y: y + y"), NEAP_ERROR_CYCLE, 4, 3, "y -> y");
}

static void one_load_reports_each_cause_in_order(void **state)
{
    (void)state;
    const neap_error *error = refusal_of("outputs: [y, absent]\n"
                                         "nodes:\n"
                                         "  y: a + b + c + p\n"
                                         "  a: image + [1, 2]\n"
                                         "  b: one + two\n"
                                         "  c: (\n"
                                         "params: {p: high}\n"
                                         "inputs: {image: {type: f32, shape: [3]}}\n",
                                         NULL);
    const char *line = error->message;
    static const char *const places[] = {"1:14:", "4:12:", "5:6:", "5:12:", "6:7:", "7:13:"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        assert_memory_equal(line + strlen("t.yaml:"), places[i], strlen(places[i]));
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    assert_string_equal(line, "");
    assert_true(error->code == NEAP_ERROR_NAME && error->line == 1 && error->column == 14);
}

static void assert_limit(const char *text, neap_limits limits, const char *name)
{
    limits.size = sizeof limits;
    const neap_error *error = refusal_of(text, &limits);
    check_status(error->code, NEAP_ERROR_LIMIT, name, error, __FILE__, __LINE__);
    assert_string_equal(error->file, "t.yaml");
}

static void assert_repeating_hits(const char *start, const char *piece, const char *name)
{
    long_text text = {0};
    append(&text, "%s", start);
    for (int i = 0; i < 100000; i++) {
        append(&text, "%s", piece);
    }
    assert_limit(text.chars, (neap_limits){0}, name);
    free(text.chars);
}

static void each_limit_names_itself(void **state)
{
    (void)state;
    assert_repeating_hits("nodes: ", "[", "yaml_nesting");
    assert_repeating_hits("nodes:\n  y: ", "(", "expression_nesting");
    assert_repeating_hits("nodes:\n  y: -", "-", "expression_nesting");
    assert_repeating_hits("nodes:\n  y: ", "2^", "expression_nesting");
    assert_repeating_hits("nodes:\n  y: ", "abs(", "expression_nesting");
    long_text laughs = {0};
    append(&laughs, "x-0: &a0 [1, 1]\n");
    for (int i = 1; i < 40; i++) {
        append(&laughs, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    assert_limit(laughs.chars, (neap_limits){0}, "yaml_values");
    assert_limit(laughs.chars, (neap_limits){.yaml_nesting = 8}, "yaml_nesting");
    assert_limit(laughs.chars, (neap_limits){.yaml_bytes = 4000}, "yaml_bytes");
    assert_limit(laughs.chars, (neap_limits){.yaml_bytes = 100}, "yaml_bytes");
    free(laughs.chars);
    assert_limit(NODES("  y: image + 1 + 2 + 3"), (neap_limits){.nodes = 2}, "nodes");
    assert_limit(NODES("  y: image + 1 + 2 + 3"), (neap_limits){.nodes = 4}, "nodes");
    assert_limit(ONLY("inputs: {x: {shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]}}"), (neap_limits){0},
                 "rank");
}

static void an_inline_graph_lacks_its_outputs_in_its_own_place(void **state)
{
    (void)state;
    const neap_error *error = refusal_of("graphs:\n  f: {inputs: {x: f32}}\noutputs: []\n", NULL);
    assert_non_null(strstr(error->message, "t.yaml:2:6: the graph has no 'outputs'"));
}

static void suggestions_among_long_names_come_to_an_end(void **state)
{
    (void)state;
    long_text text = {0};
    append(&text, "outputs: [a%0100d, b%0100d]\nnodes:\n", 1, 2);
    for (int i = 0; i < 10000; i++) {
        append(&text, "  n%0100d: 1\n", i);
    }
    const char *message = refusal_of(text.chars, NULL)->message;
    const char *second = strstr(message, "unknown name 'b");
    assert_non_null(second);
    assert_non_null(strstr(message, "did you mean"));
    assert_null(strstr(second, "did you mean"));
    free(text.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_names_get_a_suggestion),
        cmocka_unit_test(places_are_exact_however_the_text_is_written),
        cmocka_unit_test(bad_expressions_are_explained),
        cmocka_unit_test(what_yaml_breaks_must_be_quoted),
        cmocka_unit_test(bad_yaml_is_explained),
        cmocka_unit_test(repeats_name_both_lines),
        cmocka_unit_test(bad_declarations_are_explained),
        cmocka_unit_test(a_cycle_names_its_members),
        cmocka_unit_test(one_load_reports_each_cause_in_order),
        cmocka_unit_test(each_limit_names_itself),
        cmocka_unit_test(an_inline_graph_lacks_its_outputs_in_its_own_place),
        cmocka_unit_test(suggestions_among_long_names_come_to_an_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
