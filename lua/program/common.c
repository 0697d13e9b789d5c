#include "common.h"

#include "platform.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

void *allocate_zeros(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        say("neap: out of memory\n");
        exit(EXIT_FAILURE);
    }
    return memory;
}

char *new_text(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t capacity = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = allocate_zeros(capacity, 1);
    va_start(args, format);
    (void)vsnprintf(text, capacity, format, args);
    va_end(args);
    return text;
}

char *copy_text(char *to, const char *text)
{
    size_t length = strlen(text);
    memcpy(to, text, length + 1);
    return to + length;
}

int character_bytes(const char *character)
{
    const unsigned char *text = (const unsigned char *)character;
    int lead = text[0];
    if (lead < 0x80) {
        return 1;
    }
    int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || text[1] < lowest || text[1] > highest) {
        return 0;
    }
    int length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    for (int i = 2; i < length; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
    }
    return length;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool path_exists(const char *path)
{
    return inspect_path(path).exists;
}

const char *file_name(const char *path)
{
    const char *name = path + root_length(path);
    for (const char *separator; (separator = strpbrk(name, path_separators));) {
        name = separator + 1;
    }
    return name;
}

bool parse_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end > text && !*end && !isspace((unsigned char)*text);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_numbers(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}

bool fail(neap_error *error, const char *file, const char *format, ...)
{
    char text[sizeof error->message];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    neap_error_set(error, NEAP_ERROR_ARGUMENT, &(neap_site){file}, "%s", text);
    return false;
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vfprintf(stderr, format, args);
    va_end(args);
}

void put(FILE *file, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vfprintf(file, format, args);
    va_end(args);
}

void say_error(const neap_error *error)
{
    say("%s%s\n", error->file[0] ? "" : "neap: ", error->message);
}
