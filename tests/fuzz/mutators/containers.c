/* Files whose lengths or checksums have to be mended after a change. */
#include "mutators.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The header is text, and follows its length, which takes `width` bytes at `at`. */
static void mutate_header(draft *d, size_t at, size_t width)
{
    uint64_t length = 0;
    size_t start = at + width;
    memcpy(&length, d->bytes + at, width);
    if (d->size <= start || length == 0 || length > d->size - start) {
        return;
    }
    char *digits = strpbrk(d->bytes + start + fuzz_pick(d->seed, length), "0123456789");
    size_t first = digits ? (size_t)(digits - d->bytes) : d->size;
    size_t count = strspn(d->bytes + first, "0123456789");
    if (first + count < start + length && fuzz_pick(d->seed, 2)) {
        char number[24];
        size_t size = (size_t)snprintf(number, sizeof number, "%" PRId64, odd_integer(d->seed));
        draft_splice(d, first, count, number, size);
        length += size - count;
    } else {
        length = draft_scramble(d, start, length);
    }
    memcpy(d->bytes + at, &length, width);
}

void mutate_npy(draft *d)
{
    mutate_header(d, 8, d->bytes[6] == 1 ? 2 : 4);
}

void mutate_safetensors(draft *d)
{
    mutate_header(d, 0, 8);
}

static uint32_t crc(const char *bytes, size_t count)
{
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        sum ^= (uint8_t)bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            sum = sum >> 1 ^ (sum & 1 ? 0xEDB88320U : 0);
        }
    }
    return ~sum;
}

void mutate_png(draft *d)
{
    enum { SIGNATURE_BYTES = 8, FRAME_BYTES = 12 };
    draft_scramble(d, 0, d->size);
    for (size_t at = SIGNATURE_BYTES; at + FRAME_BYTES <= d->size && d->bytes[1] == 'P';) {
        uint32_t word;
        memcpy(&word, d->bytes + at, 4);
        size_t length = __builtin_bswap32(word);
        if (length > d->size - at - FRAME_BYTES) {
            return;
        }
        word = __builtin_bswap32(crc(d->bytes + at + 4, length + 4));
        memcpy(d->bytes + at + 8 + length, &word, 4);
        at += FRAME_BYTES + length;
    }
}
