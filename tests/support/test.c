#include "support/test.h"

#include <string.h>

void check_status(neap_status got, neap_status expected, const char *words, const neap_error *error,
                  const char *file, int line)
{
    if (got == expected && (got == NEAP_OK || strstr(error->message, words))) {
        return;
    }
    print_error("expected %s \"%s\", got %s \"%s\"\n", neap_status_name(expected), words,
                neap_status_name(got), got == NEAP_OK ? "" : error->message);
    _fail(file, line);
}

uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int64_t random_between(uint64_t *seed, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(seed) % (uint64_t)(most - least + 1));
}

double random_unit(uint64_t *seed)
{
    return (double)(random_bits(seed) >> 11) * 0x1p-53;
}
