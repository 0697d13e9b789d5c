/* Text and numbers, whatever the host's locale and floating-point mode. */
#ifndef NP_BASE_TEXT_H
#define NP_BASE_TEXT_H

#include "base/region.h"

static inline int np_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool np_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Ignores the case of ASCII letters. */
bool np_same_word(const char *a, const char *b);

/* The index of `word` among names separated by '|', in any letter case, or -1. */
int np_word_index(const char *words, const char *word);

/* Each reads a decimal number at the start of `text`, and returns its length, or 0 if there is none
 * or an integer does not fit. A float is correctly rounded, and may be "inf" or "nan". */
size_t np_parse_int(const char *text, size_t length, int64_t *value);
size_t np_parse_float(const char *text, size_t length, double *value);

/* The shortest text that reads back as the same value of `type`: "0.1", "2", "1e-30", "-inf". */
#define NP_NUMBER_TEXT 32
char *np_format_float(double value, neap_type type, char text[NP_NUMBER_TEXT]);

/* Terminated text that grows in a region: {.region = region}. Or text in a fixed buffer, which is
 * cut off when full: np_text_over(). */
typedef struct np_text {
    np_region *region;
    char *chars; /* NULL in a region until something is added */
    size_t length;
    size_t capacity;
} np_text;

np_text np_text_over(char *buffer, size_t capacity);
void np_text_add(np_text *text, const char *chars, size_t length);

/* Whether a fixed buffer takes no more, as after it was cut off. */
static inline bool np_text_is_full(const np_text *text)
{
    return text->length + 1 >= text->capacity;
}

/* Not for floats, which printf would spell in the host's locale. */
void np_text_print(np_text *text, const char *format, ...) NEAP_PRINTF(2, 3);
void np_text_print_list(np_text *text, const char *format, va_list args);

#endif
