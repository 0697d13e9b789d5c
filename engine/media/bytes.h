#ifndef NP_MEDIA_BYTES_H
#define NP_MEDIA_BYTES_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t np_number_at(const unsigned char *bytes, int count, bool big_endian)
{
    uint64_t number = 0;
    for (int i = 0; i < count; i++) {
        number = number << 8 | bytes[big_endian ? i : count - 1 - i];
    }
    return number;
}

#endif
