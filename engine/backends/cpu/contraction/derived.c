#include "backends/cpu/contraction/derived.h"

const void *np_derive(np_sink *sink, const np_derivation *derivation)
{
    void *result = np_region_bulk(sink->keep, derivation->bytes);
    derivation->fill(derivation->user, derivation->source->data, result);
    return result;
}
