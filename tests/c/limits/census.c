/* The quick count of YAML's values and names, against libyaml's own. */
#include "formats/yaml/census.h"

#include "base/checked.h"
#include "base/text.h"
#include "support/test.h"
#include <string.h>
#include <yaml.h>

static bool is_word(const yaml_event_t *event, const char *words)
{
    return event->type == YAML_SCALAR_EVENT &&
           np_word_index(words, (const char *)event->data.scalar.value) >= 0;
}

/* Zeros if it is not YAML. */
static np_yaml_counts parsed(const char *text)
{
    yaml_parser_t parser;
    assert_true(yaml_parser_initialize(&parser));
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    np_yaml_counts counts = {0};
    struct {
        bool is_mapping;
        int children;
    } open[64] = {{0}}, *top = open;
    bool is_among_names = false;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            counts = (np_yaml_counts){0};
            break;
        }
        type = event.type;
        const bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        if (opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT) {
            const bool is_key = top->is_mapping && top->children++ % 2 == 0;
            if (top == open + 1 && (is_key || !top->is_mapping)) {
                is_among_names = is_key && is_word(&event, "inputs|params|constants|state|nodes");
            }
            counts.values++;
            counts.names += top == open + 2 && is_key && is_among_names &&
                            !(is_word(&event, "<<") && event.data.scalar.plain_implicit);
        }
        if (opens) {
            (++top)->is_mapping = type == YAML_MAPPING_START_EVENT;
            top->children = 0;
        }
        top -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return counts;
}

static bool passes(const char *text, size_t values, size_t names)
{
    np_yaml_counts found;
    return np_yaml_census(text, (np_yaml_counts){values, names}, &found) != NULL;
}

static void it_finds_all_but_the_root_of_ordinary_files(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "a: [1, 2, [3, 'x, y'], {b: c, d}, ] # e, f\n",
        "---\r\n- &a 1\r\n- - *a\r\n  -\r\n- k: \"- \\\" \"\r\n  l:\r\n",
        "{\"a\":[1,2],\n \"b\":{\"c\":\"]\"}}",
        "a: |\n  - 1\n\n  b: [2, 3]\nc: f(x, 1)\n  - y\n'd': it's\ne:\n- 1\n"};
    for (size_t i = 0; i < NP_COUNT(texts); i++) {
        size_t values = parsed(texts[i]).values;
        assert_true(passes(texts[i], values - 2, SIZE_MAX));
        assert_false(passes(texts[i], values, SIZE_MAX));
    }
}

static void it_finds_the_names_of_ordinary_files(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "inputs: {x: {type: f32}}\nNodes:\n  a: f(x, 1)\n  'b':\n    op: c\noutputs:\n  a: a\n",
        "---\r\n x-a: &a\r\n  k: 1\r\n state:\r\n  <<: *a\r\n  a:\r\n  - k: 1\r\n  b:\r\n  c:\r\n",
        "{\"params\":{\"a\":[1,2],\n\"b\":{\"c\":1}},\"x-\":{\"d\":1},\"constants\":{\"e\":1}}",
        "graphs:\n  f:\n    nodes: {a: 1}\nnodes:\n  {a: 1,\n  b: 2, c: 3}\nnodes-2: {d: 4}\n"};
    for (size_t i = 0; i < NP_COUNT(texts); i++) {
        assert_int_equal(parsed(texts[i]).names, 3);
        assert_true(passes(texts[i], SIZE_MAX, 2));
        assert_false(passes(texts[i], SIZE_MAX, 3));
    }
}

static void it_never_counts_too_many(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "\n",  "\n ", "\n  ", "\n   ", "\r\n",    " ",        "\t",      "- ",     "- ",
        "-",   "a: ", "a:",   ": ",    ":",       "? ",       "?",       "a",      "a,a",
        "[",   "]",   "{",    "}",     ",",       "'",        "\"",      "\\",     "#",
        " #",  "&a",  "&a ",  "*a",    "!!str ",  "|",        ">",       "|1",     "---",
        "...", "%",   "''",   "|\n",   "[a,a,a]", "\xC2\x85", "nodes: ", "\n a: ", "<<: "};
    static const char *const starts[] = {"", "", "nodes:\n a: ", "{nodes: {a: 1"};
    static const char *const ends[] = {"", "", "", "}}"};
    int valid = 0, named = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        char chars[256];
        np_text text = np_text_over(chars, sizeof chars);
        np_text_print(&text, "%s", starts[round % 4]);
        for (int i = 0; i < 3 + round % 13; i++) {
            np_text_print(&text, "%s", pieces[random_bits(&seed) % NP_COUNT(pieces)]);
        }
        np_text_print(&text, "%s", ends[round % 4]);
        const np_yaml_counts counts = parsed(chars);
        valid += counts.values > 2;
        named += counts.names > 1;
        if (counts.values > 0 && passes(chars, counts.values, counts.names)) {
            fail_msg("more than %zu values or %zu names in:\n%s", counts.values, counts.names,
                     chars);
        }
    }
    assert_true(valid > 2000 && named > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_all_but_the_root_of_ordinary_files),
        cmocka_unit_test(it_finds_the_names_of_ordinary_files),
        cmocka_unit_test(it_never_counts_too_many)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
