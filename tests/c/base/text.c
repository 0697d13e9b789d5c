/* Text, numbers and error messages. */
#include "base/text.h"
#include "base/checked.h"
#include "base/error.h"
#include "kernels/half.h"
#include "support/test.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <string.h>

static void assert_parses(const char *text, size_t length, double expected)
{
    double value = 0;
    assert_int_equal(np_parse_float(text, strlen(text), &value), length);
    assert_memory_equal(&value, &expected, sizeof value);
}

static void assert_formats(double value, neap_type type, const char *expected)
{
    char text[NP_NUMBER_TEXT];
    assert_string_equal(np_format_float(value, type, text), expected);
}

static void floats_parse_and_format(void **state)
{
    (void)state;
    assert_parses("1e-3", 4, 1e-3);
    assert_parses("0.3,5", 3, 0.3);
    assert_parses("-.5e+1x", 6, -5);
    assert_parses("2.e", 2, 2);
    assert_parses("-0", 2, -0.0);
    assert_parses("-Inf", 4, -INFINITY);
    assert_parses("1e99999999999999999999", 22, INFINITY);
    assert_parses("2.4703282292062328e-324", 23, 0x1p-1074);
    assert_parses("0x10", 1, 0);
    assert_parses("-.e1", 0, 0);
    assert_formats(0.1, NEAP_F64, "0.1");
    assert_formats(0.1F, NEAP_F32, "0.1");
    assert_formats(0.1F, NEAP_F64, "0.10000000149011612");
    assert_formats(0x1.554p-2, NEAP_F16, "0.3333");
    assert_formats(0x1p-44, NEAP_F64, "5.684341886080802e-14");
    assert_formats(-1200, NEAP_F32, "-1200");
    assert_formats(0.00025, NEAP_F64, "0.00025");
    assert_formats(1e-30, NEAP_F32, "1e-30");
    assert_formats(1e23, NEAP_F64, "1e23");
    assert_formats(-0.0, NEAP_F32, "-0");
    assert_formats(-INFINITY, NEAP_F32, "-inf");
    assert_formats(NAN, NEAP_F16, "nan");
}

static void the_rounding_mode_is_ignored_and_kept(void **state)
{
    fesetround(FE_UPWARD);
    floats_parse_and_format(state);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
}

static void a_decimal_comma_is_ignored(void **state)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8") && !setlocale(LC_ALL, "fr_FR.UTF-8")) {
        skip();
    }
    floats_parse_and_format(state);
    assert_non_null(setlocale(LC_ALL, "C"));
}

static void a_far_digit_breaks_a_tie(void **state)
{
    (void)state;
    char text[2000] = "9007199254740993.";
    memset(text + 17, '0', 1900);
    assert_parses(text, 1917, 0x1p53);
    text[1916] = '1';
    assert_parses(text, 1917, 0x1p53 + 2);
}

static void any_double_reads_back(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 1000; i++) {
        double value = ldexp(random_unit(&seed) - 0.5, (int)random_between(&seed, -1070, 1023));
        char text[NP_NUMBER_TEXT];
        np_format_float(value, NEAP_F64, text);
        assert_parses(text, strlen(text), value);
    }
}

static void integers_stop_at_their_limits(void **state)
{
    (void)state;
    int64_t value;
    assert_int_equal(np_parse_int("-9223372036854775808", 20, &value), 20);
    assert_true(value == INT64_MIN);
    assert_int_equal(np_parse_int("9223372036854775808", 19, &value), 0);
    assert_int_equal(np_parse_int("+1234", 3, &value), 3);
    assert_int_equal(value, 12);
    assert_int_equal(np_parse_int("-", 1, &value), 0);
}

static void every_half_converts_and_ties_to_even(void **state)
{
    (void)state;
    for (unsigned half = 0; half < 0x7c00; half++) {
        int exponent = (int)(half >> 10);
        double gap = ldexp(1, (exponent ? exponent : 1) - 25);
        double value = gap * ((half & 1023) + (exponent ? 1024 : 0));
        assert_true(nk_half_to_float((uint16_t)(half | 0x8000)) == -value);
        assert_int_equal(nk_half_from_double(-value), half | 0x8000);
        assert_int_equal(nk_half_from_double(value + gap / 2), half + half % 2);
        assert_int_equal(nk_half_from_double(nextafter(value + gap / 2, 0)), half);
        assert_int_equal(nk_half_from_double(nextafter(value + gap / 2, 1e9)), half + 1);
    }
    assert_true(isinf(nk_half_to_float(nk_half_from_double(1e300))));
    assert_true(isnan(nk_half_to_float(nk_half_from_double(NAN))));
}

static void words_match_in_any_case(void **state)
{
    (void)state;
    assert_int_equal(np_word_index("max|on|off", "OFF"), 2);
    assert_int_equal(np_word_index("max|on|off", "o"), -1);
    assert_int_equal(np_word_index("max|on|off", "max|on"), -1);
    assert_true(np_same_word("ReLU", "relu"));
    assert_false(np_same_word("relu", "relu6"));
    assert_int_equal(neap_type_parse("Float32"), NEAP_F32);
    assert_int_equal(neap_type_parse("u64"), NEAP_NO_TYPE);
}

static void a_full_buffer_ends_on_a_whole_character(void **state)
{
    (void)state;
    char buffer[6];
    np_text text = np_text_over(buffer, sizeof buffer);
    np_text_print(&text, "ab%s", "c\xe2\x82\xac");
    np_text_add(&text, "d", 1);
    assert_string_equal(buffer, "abc");
    assert_int_equal(text.length, 3);
}

static void errors_begin_with_their_place(void **state)
{
    (void)state;
    neap_error error;
    neap_error_set(&error, NEAP_ERROR_NAME, &(neap_site){"a.yaml", 3, 7, "x"}, "no %d", 5);
    assert_string_equal(error.message, "a.yaml:3:7: node 'x': no 5");
    neap_error_set(&error, NEAP_ERROR_NAME, &(neap_site){.node = "x"}, "no");
    np_error_place(&error, &(neap_site){"b.lua", 2, 0, "y"});
    np_error_place(&error, &(neap_site){"c.lua", 9, 0, NULL});
    assert_string_equal(error.message, "b.lua:2: node 'x': no");
    assert_string_equal(error.node, "x");
    assert_int_equal(error.line, 2);
}

static void problems_that_do_not_fit_are_counted(void **state)
{
    (void)state;
    neap_error error;
    np_problems problems = {.error = &error};
    for (int line = 100; line < 400; line++) {
        np_problems_add(&problems, line == 100 ? NEAP_ERROR_TYPE : NEAP_ERROR_NAME,
                        &(neap_site){"f", line, 0, NULL}, "%92d", 0);
    }
    assert_int_equal(problems.first, NEAP_ERROR_TYPE);
    assert_int_equal(error.line, 100);
    assert_non_null(strstr(error.message, "0\nf:262: "));
    assert_string_equal(strrchr(error.message, '\n'), "\nand 137 more problems");
}

static void only_near_names_are_suggested(void **state)
{
    (void)state;
    static const char *const names[] = {"sigmoid", "sigma", "x", "gaussian_blur"};
    static const char *const cases[][2] = {{"simga", "; did you mean 'sigma'?"},
                                           {"GaussianBlur", "; did you mean 'gaussian_blur'?"},
                                           {"y", ""},
                                           {"tanh", ""}};
    for (size_t i = 0; i < NP_COUNT(cases); i++) {
        np_suggestion suggestion = {.word = cases[i][0]};
        for (size_t n = 0; n < NP_COUNT(names); n++) {
            np_suggest(&suggestion, names[n]);
        }
        assert_string_equal(suggestion.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_parse_and_format),
        cmocka_unit_test(the_rounding_mode_is_ignored_and_kept),
        cmocka_unit_test(a_decimal_comma_is_ignored),
        cmocka_unit_test(a_far_digit_breaks_a_tie),
        cmocka_unit_test(any_double_reads_back),
        cmocka_unit_test(integers_stop_at_their_limits),
        cmocka_unit_test(every_half_converts_and_ties_to_even),
        cmocka_unit_test(words_match_in_any_case),
        cmocka_unit_test(a_full_buffer_ends_on_a_whole_character),
        cmocka_unit_test(errors_begin_with_their_place),
        cmocka_unit_test(problems_that_do_not_fit_are_counted),
        cmocka_unit_test(only_near_names_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
