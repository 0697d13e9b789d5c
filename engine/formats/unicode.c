#include "formats/unicode.h"

#define LAST_CHARACTER 0x10FFFF

size_t np_utf8_read(const char *text, size_t available, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)text[0];
    const size_t extra = (size_t)(lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    *code = lead;
    if (extra == 0 || extra >= available || lead >= 0xF8) {
        return lead < 0x80;
    }
    *code &= 0x3FU >> extra;
    for (size_t i = 1; i <= extra; i++) {
        if (!np_utf8_is_trailing(text[i])) {
            return 0;
        }
        *code = *code << 6 | (text[i] & 0x3F);
    }
    const bool is_valid =
        *code >= lowest[extra] && *code <= LAST_CHARACTER && !np_is_surrogate(*code);
    return is_valid ? extra + 1 : 0;
}

void np_utf8_add(np_text *text, uint32_t code)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code > LAST_CHARACTER) {
        np_text_add(text, "\xFF", 1);
        return;
    }
    size_t extra = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4] = {(char)(leads[extra] | code >> 6 * extra)};
    for (size_t i = 1; i <= extra; i++) {
        bytes[i] = (char)(0x80 | (code >> 6 * (extra - i) & 0x3F));
    }
    np_text_add(text, bytes, extra + 1);
}

uint32_t np_join_surrogates(uint32_t high, uint32_t low)
{
    if (high >> 10 != 0xD800 >> 10 || low >> 10 != 0xDC00 >> 10) {
        return 0;
    }
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

int np_digit_value(char c, int base)
{
    int letter = c | 0x20;
    int value = np_is_digit(c) ? c - '0' : letter >= 'a' ? letter - 'a' + 10 : base;
    return value < base ? value : -1;
}
