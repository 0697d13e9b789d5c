/* The characters of text files. */
#ifndef NP_FORMATS_UNICODE_H
#define NP_FORMATS_UNICODE_H

#include "base/text.h"

/* Reads one character of UTF-8, and returns its length, or 0 if it is not well formed. At least one
 * byte is `available`. A terminator stops it too. */
size_t np_utf8_read(const char *text, size_t available, uint32_t *code);

/* A code above U+10FFFF becomes a byte that is not UTF-8. */
void np_utf8_add(np_text *text, uint32_t code);

static inline bool np_utf8_is_trailing(char c)
{
    return ((unsigned char)c & 0xC0) == 0x80;
}

static inline bool np_is_surrogate(uint32_t code)
{
    return code >= 0xD800 && code <= 0xDFFF;
}

/* 0 unless the two are a surrogate pair. */
uint32_t np_join_surrogates(uint32_t high, uint32_t low);

/* The value of a digit in a base of up to 16, or -1. */
int np_digit_value(char c, int base);

#endif
