#include "formats/yaml/source.h"

#include "base/checked.h"
#include <stdio.h>
#include <string.h>

typedef struct encoding {
    size_t width; /* of a code unit, in bytes */
    bool big_endian;
} encoding;

/* YAML begins with a byte order mark or an ASCII character, so the zeros give the encoding away. */
static encoding detect(const unsigned char *b, size_t count)
{
    if (count >= 4 && b[0] == 0 && b[1] == 0) {
        return (encoding){4, true};
    }
    if (count >= 4 && b[2] == 0 && b[3] == 0) {
        return (encoding){4, false};
    }
    if (count >= 2 && (b[0] == 0 || (b[0] == 0xFE && b[1] == 0xFF))) {
        return (encoding){2, true};
    }
    if (count >= 2 && (b[1] == 0 || (b[0] == 0xFF && b[1] == 0xFE))) {
        return (encoding){2, false};
    }
    return (encoding){1, false};
}

static uint32_t unit_at(const unsigned char *bytes, encoding form)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < form.width; i++) {
        unit = unit << 8 | bytes[form.big_endian ? i : form.width - 1 - i];
    }
    return unit;
}

static void add_wide(np_text *text, const unsigned char *bytes, size_t count, encoding form)
{
    size_t at = 0;
    for (; count - at >= form.width; at += form.width) {
        uint32_t code = unit_at(bytes + at, form);
        uint32_t pair = count - at >= 2 * form.width
                            ? np_join_surrogates(code, unit_at(bytes + at + form.width, form))
                            : 0;
        np_utf8_add(text, pair ? pair : code);
        at += pair ? form.width : 0;
    }
    if (at < count) {
        np_utf8_add(text, UINT32_MAX);
    }
}

/* The unit in a "\uXXXX", or 0. */
static uint32_t escaped_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u') {
        return 0;
    }
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int digit = np_digit_value(at[i], 16);
        if (digit < 0) {
            return 0;
        }
        unit = unit << 4 | (uint32_t)digit;
    }
    return unit;
}

/* JSON escapes a character above U+FFFF as two surrogates, which libyaml refuses. */
static void join_json_escapes(np_text *text)
{
    char *to = text->chars;
    const char *end = text->chars + text->length;
    for (const char *from = text->chars; from < end;) {
        uint32_t high = escaped_unit(from);
        uint32_t pair = high ? np_join_surrogates(high, escaped_unit(from + 6)) : 0;
        if (pair) {
            to += snprintf(to, sizeof "\\U0010FFFF", "\\U%08X", (unsigned)pair);
            from += sizeof "\\uDBFF\\uDFFF" - 1;
            continue;
        }
        if (from[0] == '\\' && from[1] == '\\') {
            *to++ = *from++;
        }
        *to++ = *from++;
    }
    *to = '\0';
    text->length = (size_t)(to - text->chars);
}

/* Text that was pasted from a page has no-break spaces. One between two words may be meant. */
static void replace_no_break_spaces(np_text *text)
{
    char *to = text->chars;
    const char *end = text->chars + text->length;
    for (const char *from = text->chars; from < end;) {
        bool is_space =
            from[0] == '\xC2' && from[1] == '\xA0' &&
            !(to > text->chars && np_yaml_is_word_byte(to[-1]) && np_yaml_is_word_byte(from[2]));
        *to++ = is_space ? ' ' : *from;
        from += is_space ? 2 : 1;
    }
    *to = '\0';
    text->length = (size_t)(to - text->chars);
}

np_text np_yaml_decode(np_region *region, const void *bytes, size_t count)
{
    np_text text = {.region = region};
    np_text_add(&text, "\xEF\xBB\xBF", 3);
    encoding form = detect(bytes, count);
    if (form.width > 1) {
        add_wide(&text, bytes, count, form);
    } else if (count > 0) {
        np_text_add(&text, bytes, count);
    }
    while (strncmp(text.chars, "\xEF\xBB\xBF", 3) == 0) {
        text = (np_text){.chars = text.chars + 3, .length = text.length - 3};
    }
    if (memchr(text.chars, '\xC2', text.length)) {
        replace_no_break_spaces(&text);
    }
    if (text.chars[strspn(text.chars, " \t\r\n")] == '{') {
        join_json_escapes(&text);
    }
    return text;
}

/* The bytes in the line break at `at`, or 0. */
static size_t break_length(const char *at)
{
    switch (at[0]) {
    case '\n':
        return 1;
    case '\r':
        return at[1] == '\n' ? 2 : 1;
    case '\xC2': /* libyaml also breaks lines at U+0085, U+2028 and U+2029 */
        return at[1] == '\x85' ? 2 : 0;
    case '\xE2':
        return at[1] == '\x80' && (at[2] == '\xA8' || at[2] == '\xA9') ? 3 : 0;
    default:
        return 0;
    }
}

void np_yaml_step(np_yaml_cursor *cursor)
{
    size_t line_break = break_length(cursor->at);
    if (line_break > 0) {
        cursor->at += line_break;
        cursor->place = (np_yaml_place){cursor->place.line + 1, 1};
    } else if (*cursor->at) {
        do {
            cursor->at++;
        } while (np_utf8_is_trailing(*cursor->at));
        cursor->place.column++;
    }
}

void np_yaml_seek(np_yaml_cursor *cursor, np_yaml_place place)
{
    while (*cursor->at &&
           (cursor->place.line < place.line ||
            (cursor->place.line == place.line && cursor->place.column < place.column))) {
        np_yaml_step(cursor);
    }
}

void np_yaml_reach(np_yaml_cursor *cursor, const char *target)
{
    for (const char *at = cursor->at; at < target; at++) {
        if ((signed char)*at <= '\r' && break_length(at) > 0) { /* only the last line has columns */
            cursor->at = at;
            np_yaml_step(cursor);
            at = cursor->at - 1;
        }
    }
    while (cursor->at < target) {
        np_yaml_step(cursor);
    }
}

const char *np_yaml_lookalike_hint(const char *word)
{
    /* The no-break space, times, general punctuation, minus, and the full-width forms. */
    static const char *const starts[] = {"\xC2\xA0",     "\xC3\x97", "\xE2\x80",
                                         "\xE2\x88\x92", "\xEF\xBC", "\xEF\xBD"};
    for (size_t i = 0; i < NP_COUNT(starts); i++) {
        if (strstr(word, starts[i])) {
            return "; it has a typographic character that only looks like ASCII, so type it again";
        }
    }
    return NULL;
}
