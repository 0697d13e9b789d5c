/* The quick count of YAML's values, against libyaml's own. */
#include "formats/yaml/census.h"

#include "base/checked.h"
#include "support/test.h"
#include <string.h>
#include <yaml.h>

/* -1 if it is not YAML. */
static long parsed_values(const char *text)
{
    yaml_parser_t parser;
    assert_true(yaml_parser_initialize(&parser));
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    long values = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; values >= 0 && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        values = yaml_parser_parse(&parser, &event) ? values : -1;
        type = event.type;
        values += type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT ||
                  type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return values;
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
        size_t values = (size_t)parsed_values(texts[i]);
        assert_non_null(np_yaml_past_values(texts[i], values - 2));
        assert_null(np_yaml_past_values(texts[i], values));
    }
}

static void it_never_counts_too_many(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "\n", "\n ", "\n  ", "\n   ", "\r\n", " ",  "\t",  "- ",      "- ",      "-",      "a: ",
        "a:", ": ",  ":",    "? ",    "?",    "a",  "a,a", "[",       "]",       "{",      "}",
        ",",  "'",   "\"",   "\\",    "#",    " #", "&a",  "&a ",     "*a",      "!!str ", "|",
        ">",  "|1",  "---",  "...",   "%",    "''", "|\n", "[a,a,a]", "\xC2\x85"};
    int valid = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        char text[256];
        size_t length = 0;
        for (int i = 0; i < 3 + round % 14; i++) {
            const char *piece = pieces[random_bits(&seed) % NP_COUNT(pieces)];
            memcpy(text + length, piece, strlen(piece) + 1);
            length += strlen(piece);
        }
        long values = parsed_values(text);
        valid += values > 2;
        if (np_yaml_past_values(text, (size_t)values)) {
            fail_msg("more than %ld values in:\n%s", values, text);
        }
    }
    assert_true(valid > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_all_but_the_root_of_ordinary_files),
        cmocka_unit_test(it_never_counts_too_many)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
