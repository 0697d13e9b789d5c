#include "mutators.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void draft_splice(draft *d, size_t at, size_t count, const void *bytes, size_t size)
{
    if (d->size - count + size < sizeof d->bytes) {
        memmove(d->bytes + at + size, d->bytes + at + count, d->size - at - count);
        memcpy(d->bytes + at, bytes, size);
        d->size = d->size - count + size;
        d->bytes[d->size] = '\0';
    }
}

void draft_append(draft *d, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    draft_splice(d, d->size, 0, text, strlen(text));
}

size_t draft_scramble(draft *d, size_t at, size_t count)
{
    enum { GROWTH = 64 };
    static uint8_t part[sizeof d->bytes + GROWTH];
    size_t before = d->size;
    memcpy(part, d->bytes + at, count);
    draft_splice(d, at, count, part, LLVMFuzzerMutate(part, count, count + GROWTH));
    return count + d->size - before;
}

int64_t odd_integer(uint64_t *seed)
{
    static const int powers[] = {3,  4,  5,  6,  7,  8,  10, 15, 16, 20, 24,
                                 30, 31, 31, 32, 40, 53, 61, 62, 63, 63};
    if (fuzz_pick(seed, 3)) {
        return (int64_t)fuzz_pick(seed, fuzz_pick(seed, 3) ? 7 : 24) - 2;
    }
    uint64_t near = ((uint64_t)1 << PICK(seed, powers)) + fuzz_pick(seed, 3) - 1;
    return (int64_t)(fuzz_pick(seed, 4) ? near : -near);
}

const neap_operation *any_operation(uint64_t *seed)
{
    return neap_operation_at(fuzz_pick(seed, neap_operation_count()));
}

const neap_parameter *any_parameter(const neap_operation *operation, uint64_t *seed)
{
    size_t count = 1;
    while (neap_operation_parameter(operation, count)) {
        count++;
    }
    return neap_operation_parameter(operation, count > 1 ? 1 + fuzz_pick(seed, count - 1) : 0);
}

void append_choice(draft *d, const char *choices)
{
    const char *chosen = choices;
    size_t seen = 1;
    for (const char *bar = choices; (bar = strchr(bar, '|')); bar++) {
        chosen = fuzz_pick(d->seed, ++seen) == 0 ? bar + 1 : chosen;
    }
    draft_append(d, "%.*s", (int)strcspn(chosen, "|"), chosen);
}
