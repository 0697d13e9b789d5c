#include "base/text.h"

#include <stdio.h>
#include <string.h>

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] != '|' && np_lower(a[length]) == np_lower(b[length])) {
        length++;
    }
    return length;
}

bool np_same_word(const char *a, const char *b)
{
    while (*a && np_lower(*a) == np_lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

int np_word_index(const char *words, const char *word)
{
    for (int index = 0; words; index++) {
        size_t length = common_length(words, word);
        if (!word[length] && (!words[length] || words[length] == '|')) {
            return index;
        }
        words = strchr(words, '|');
        words = words ? words + 1 : NULL;
    }
    return -1;
}

np_text np_text_over(char *buffer, size_t capacity)
{
    if (capacity > 0) {
        buffer[0] = '\0';
    }
    return (np_text){.chars = buffer, .capacity = capacity};
}

static bool has_room(const np_text *text, size_t length)
{
    return length < text->capacity - text->length;
}

static void grow(np_text *text, size_t length)
{
    size_t capacity = 2 * text->capacity + length + 64;
    char *chars = np_region_allocate(text->region, capacity, 1);
    if (text->length > 0) {
        memcpy(chars, text->chars, text->length);
    }
    text->chars = chars;
    text->capacity = capacity;
}

/* Ends a buffer that has just been filled, on a whole UTF-8 character, and keeps it full. */
static void cut_off(np_text *text)
{
    size_t end = text->capacity - 1;
    size_t start = end;
    while (start > text->length && (text->chars[start - 1] & 0xc0) == 0x80) {
        start--;
    }
    if (start > text->length) {
        unsigned lead = (unsigned char)text->chars[--start];
        size_t needed = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        end = end - start < needed ? start : end;
    }
    text->chars[end] = '\0';
    text->length = end;
    text->capacity = end + 1;
}

void np_text_add(np_text *text, const char *chars, size_t length)
{
    if (text->region && !has_room(text, length)) {
        grow(text, length);
    }
    if (has_room(text, length)) {
        if (length > 0) {
            memcpy(text->chars + text->length, chars, length);
        }
        text->length += length;
        text->chars[text->length] = '\0';
    } else if (text->capacity > 0) {
        memcpy(text->chars + text->length, chars, text->capacity - text->length - 1);
        cut_off(text);
    }
}

/* Prints as much as fits after the text, and returns the whole length. */
static size_t try_print(np_text *text, const char *format, va_list args)
{
    va_list copy;
    va_copy(copy, args);
    char *end = text->capacity > 0 ? text->chars + text->length : NULL;
    int length = vsnprintf(end, text->capacity - text->length, format, copy);
    va_end(copy);
    return length > 0 ? (size_t)length : 0;
}

void np_text_print_list(np_text *text, const char *format, va_list args)
{
    size_t length = try_print(text, format, args);
    if (text->region && !has_room(text, length)) {
        grow(text, length);
        try_print(text, format, args);
    }
    if (has_room(text, length)) {
        text->length += length;
        text->chars[text->length] = '\0';
    } else if (text->capacity > 0) {
        cut_off(text);
    }
}

void np_text_print(np_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    np_text_print_list(text, format, args);
    va_end(args);
}
