#ifndef NP_BASE_CONTEXT_H
#define NP_BASE_CONTEXT_H

#include "base/background.h"
#include "base/catalogue.h"
#include "base/cpu.h"
#include "base/pool.h"
#include "base/tuning.h"
#include <stdatomic.h>

/* Nothing here changes after creation, apart from the count and the rates. A derived context begins
 * as a copy of its parent, and owns only its catalogue. */
struct neap_context {
    atomic_int references;
    neap_context *parent;
    neap_context *lender;    /* of operations */
    _Atomic double rates[6]; /* see runtime/machine.h */
    np_heap *heap;
    np_pool *pool;
    np_background *background;
    np_catalogue *operations; /* the host's own */
    neap_reader reader;
    neap_log log;
    struct np_cache *cache;
    struct np_devices *devices;
    np_cpu cpu;
    nk_isa isa;
    nk_isa best_isa;
    const nk_kernels *kernels;
    neap_limits limits; /* with the defaults filled in */
    neap_tuning tuning; /* likewise */
    np_tuning_source tuning_source;
    neap_context_info info;
    const char *isa_names[NK_ISA_COUNT + 1];
    char *jit_dump_folder; /* NEAP_JIT_DUMP, or NULL */
};

/* For a call that begins now. */
static inline np_deadline np_context_deadline(const neap_context *context)
{
    return np_deadline_in(context->info.time_limit_ms);
}

/* Copies a caller's option struct, which may be NULL, older or newer, into a zeroed one of ours.
 * A newer one must leave the fields that we lack at zero. */
neap_status np_options_read(const void *given, void *ours, size_t size, const char *what,
                            neap_error *error);

/* neap_context_create(), whose last part is `finish`: drivers are beyond this stage. */
neap_status np_context_create(const neap_context_options *options,
                              neap_status (*finish)(neap_context *context,
                                                    const neap_context_options *options,
                                                    neap_error *error),
                              neap_context **context, neap_error *error);

#endif
