/* The characters of a YAML file, and places in them. */
#ifndef NP_FORMATS_YAML_SOURCE_H
#define NP_FORMATS_YAML_SOURCE_H

#include "formats/unicode.h"

/* Both count from 1, and a column is one character however many bytes it takes. */
typedef struct np_yaml_place {
    int line;
    int column;
} np_yaml_place;

/* A position in terminated UTF-8. */
typedef struct np_yaml_cursor {
    const char *at;
    np_yaml_place place;
} np_yaml_cursor;

/* A terminated UTF-8 copy, without a byte order mark, of text in UTF-8, UTF-16 or UTF-32. What does
 * not decode becomes a byte that is not UTF-8, which the parser then finds in its place. */
np_text np_yaml_decode(np_region *region, const void *bytes, size_t count);

/* Both stop at the end of the text. */
void np_yaml_step(np_yaml_cursor *cursor);
void np_yaml_seek(np_yaml_cursor *cursor, np_yaml_place place);

/* Moves on to a character of the text, or to its end. */
void np_yaml_reach(np_yaml_cursor *cursor, const char *target);

static inline bool np_yaml_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline bool np_yaml_is_word_byte(char c)
{
    return np_is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           (unsigned char)c >= 0x80;
}

/* What to add to the error about a word with such a character as a curly quote, or NULL. */
const char *np_yaml_lookalike_hint(const char *word);

/* The digits of a `!!binary` scalar. */
#define NP_YAML_BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

#endif
