/* Numbers as text. The C library does the exact arithmetic, but is never shown a decimal point,
 * nor trusted with one, since that is the locale's. */
#include "base/checked.h"
#include "base/element.h"
#include "base/text.h"
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No tie between two doubles has more significant digits than this. */
#define DECIDING_DIGITS 770
#define HUGE_EXPONENT INT64_C(1000000000000000)

typedef struct cursor {
    const char *text;
    size_t length;
    size_t at;
} cursor;

/* The value is digits * 10^exponent. */
typedef struct decimal {
    char digits[DECIDING_DIGITS + 32];
    size_t count;
    int64_t exponent;
} decimal;

static bool take_word(cursor *in, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i < length; i++) {
        if (in->at + i >= in->length || np_lower(in->text[in->at + i]) != word[i]) {
            return false;
        }
    }
    in->at += length;
    return true;
}

static bool take_minus(cursor *in)
{
    return !take_word(in, "+") && take_word(in, "-");
}

static bool at_digit(const cursor *in)
{
    return in->at < in->length && np_is_digit(in->text[in->at]);
}

size_t np_parse_int(const char *text, size_t length, int64_t *value)
{
    cursor in = {text, length, 0};
    int sign = take_minus(&in) ? -1 : 1;
    if (!at_digit(&in)) {
        return 0;
    }
    int64_t sum = 0;
    while (at_digit(&in)) {
        int digit = text[in.at++] - '0';
        if (!NP_MUL_FITS(sum, 10, &sum) || !NP_ADD_FITS(sum, sign * digit, &sum)) {
            return 0;
        }
    }
    *value = sum;
    return in.at;
}

static size_t take_digits(cursor *in, decimal *number)
{
    size_t start = in->at;
    while (at_digit(in)) {
        char digit = in->text[in->at++];
        if (number->count > DECIDING_DIGITS) {
            /* Of the rest it only matters whether any is not 0. */
            number->exponent++;
            if (digit != '0') {
                number->digits[DECIDING_DIGITS] = '1';
            }
        } else if (number->count > 0 || digit != '0') {
            number->digits[number->count++] = digit;
        }
    }
    return in->at - start;
}

static int64_t take_exponent(cursor *in)
{
    cursor ahead = *in;
    if (!take_word(&ahead, "e")) {
        return 0;
    }
    int sign = take_minus(&ahead) ? -1 : 1;
    int64_t exponent = 0;
    while (at_digit(&ahead)) {
        exponent = np_least(exponent * 10 + (ahead.text[ahead.at++] - '0'), HUGE_EXPONENT);
        *in = ahead;
    }
    return sign * exponent;
}

/* The C library rounds by the whole environment, which on x86 is more than np_float_mode. */
static void enter_default_environment(fenv_t *saved)
{
    (void)fegetenv(saved);
    (void)fesetenv(FE_DFL_ENV);
}

static double value_of(decimal *number)
{
    if (number->count == 0) {
        return 0;
    }
    (void)snprintf(number->digits + number->count, sizeof number->digits - number->count,
                   "e%" PRId64, number->exponent);
    int saved_errno = errno;
    double value = strtod(number->digits, NULL);
    errno = saved_errno;
    return value;
}

static bool take_magnitude(cursor *in, double *value)
{
    if (take_word(in, "infinity") || take_word(in, "inf")) {
        *value = INFINITY;
        return true;
    }
    if (take_word(in, "nan")) {
        *value = NAN;
        return true;
    }
    decimal number;
    number.count = 0;
    number.exponent = 0;
    size_t whole = take_digits(in, &number);
    size_t places = take_word(in, ".") ? take_digits(in, &number) : 0;
    if (whole + places == 0) {
        return false;
    }
    number.exponent += take_exponent(in) - (int64_t)places;
    fenv_t saved;
    enter_default_environment(&saved);
    *value = value_of(&number);
    (void)fesetenv(&saved);
    return true;
}

size_t np_parse_float(const char *text, size_t length, double *value)
{
    cursor in = {text, length, 0};
    bool negative = take_minus(&in);
    if (!take_magnitude(&in, value)) {
        return 0;
    }
    *value = negative ? -*value : *value;
    return in.at;
}

static double rounded_to(neap_type type, double value)
{
    char element[sizeof(double)];
    np_element_set_float(element, type, value);
    return np_element_float(element, type);
}

static void round_to_digits(double magnitude, int count, decimal *number)
{
    char printed[64];
    (void)snprintf(printed, sizeof printed, "%.*e", count - 1, magnitude);
    const char *exponent = strrchr(printed, 'e');
    number->count = 0;
    for (const char *c = printed; c < exponent; c++) {
        if (np_is_digit(*c)) {
            number->digits[number->count++] = *c;
        }
    }
    np_parse_int(exponent + 1, strlen(exponent + 1), &number->exponent);
    number->exponent -= count - 1;
}

static void find_shortest(double magnitude, neap_type type, decimal *number)
{
    for (int count = 1; count <= 17; count++) {
        round_to_digits(magnitude, count, number);
        double read = rounded_to(type, value_of(number));
        if (read < magnitude && number->digits[count - 1] < '9') {
            /* Above a power of two the gap is twice as wide, so the next decimal may fit. */
            number->digits[count - 1]++;
            read = rounded_to(type, value_of(number));
        }
        if (read == magnitude) {
            return;
        }
    }
}

static void add_decimal(np_text *text, const decimal *number)
{
    static const char zeros[] = "0000000000000000";
    const char *digits = number->digits;
    int count = (int)number->count;
    int whole = count + (int)number->exponent;
    if (whole < -3 || whole > 16) {
        np_text_print(text, "%c%s%.*se%d", digits[0], count > 1 ? "." : "", count - 1, digits + 1,
                      whole - 1);
    } else if (whole <= 0) {
        np_text_print(text, "0.%.*s%.*s", -whole, zeros, count, digits);
    } else if (whole >= count) {
        np_text_print(text, "%.*s%.*s", count, digits, whole - count, zeros);
    } else {
        np_text_print(text, "%.*s.%.*s", whole, digits, count - whole, digits + whole);
    }
}

static void add_float(np_text *text, double value, neap_type type)
{
    if (isnan(value)) {
        np_text_add(text, "nan", 3);
        return;
    }
    np_text_add(text, "-", signbit(value) ? 1 : 0);
    if (isinf(value)) {
        np_text_add(text, "inf", 3);
        return;
    }
    decimal number = {0};
    find_shortest(fabs(value), type, &number);
    add_decimal(text, &number);
}

char *np_format_float(double value, neap_type type, char text[NP_NUMBER_TEXT])
{
    np_text out = np_text_over(text, NP_NUMBER_TEXT);
    type = neap_type_is_float(type) ? type : NEAP_F64;
    fenv_t saved;
    enter_default_environment(&saved);
    add_float(&out, rounded_to(type, value), type);
    (void)fesetenv(&saved);
    return text;
}
