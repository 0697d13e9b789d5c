#include "ir/check.h"

#include <string.h>

/* Whether all the bits of the exponent are set. */
static inline bool is_special(const char *elements, size_t size, int64_t at, uint64_t exponent)
{
    uint64_t bits = 0;
    memcpy(&bits, elements + (size_t)at * size, size);
    return (bits & exponent) == exponent;
}

static inline int64_t first_special(const char *elements, size_t size, uint64_t exponent,
                                    int64_t at, int64_t end)
{
    while (at < end && !is_special(elements, size, at, exponent)) {
        at++;
    }
    return at;
}

int64_t np_first_not_finite(const void *elements, neap_type type, int64_t first, int64_t end)
{
    switch (type) {
    case NEAP_F16:
        return first_special(elements, 2, 0x7c00, first, end);
    case NEAP_F32:
        return first_special(elements, 4, 0x7f800000, first, end);
    default:
        return first_special(elements, 8, UINT64_C(0x7ff) << 52, first, end);
    }
}
