/* Constants in the form that a kernel wants, such as packed weights. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_DERIVED_H
#define NP_BACKENDS_CPU_CONTRACTION_DERIVED_H

#include "runtime/backend.h"

typedef struct np_derivation {
    const np_buffer *source; /* a constant */

    /* With the source's elements, these bytes decide the result. They begin with a name for the
     * form, and hold no uninitialised padding. */
    const void *recipe;
    size_t recipe_bytes;

    size_t bytes;
    void (*fill)(const void *user, const void *source, void *result); /* never raises */
    const void *user;
} np_derivation;

/* The result is aligned to NP_ALIGNMENT, and lives at least as long as the plan. */
const void *np_derive(np_sink *sink, const np_derivation *derivation);

#endif
