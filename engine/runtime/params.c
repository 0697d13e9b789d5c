#include "runtime/params.h"

#include <sched.h>
#include <string.h>

enum { FRESH = 4 };

void np_params_init(np_params *params, np_region *region, const np_port_list *ports)
{
    params->offsets = NP_NEW(region, size_t, ports->count);
    params->bytes = 0;
    for (size_t i = 0; i < ports->count; i++) {
        params->offsets[i] = params->bytes;
        params->bytes += (size_t)np_round_up((int64_t)ports->items[i]->initial->bytes, 16);
    }
    params->latest = np_region_allocate(region, params->bytes, 1);
    for (size_t i = 0; i < ports->count; i++) {
        neap_tensor_copy_out(ports->items[i]->initial, params->latest + params->offsets[i]);
    }
    for (int i = 0; i < 3; i++) {
        params->blocks[i] = np_region_copy(region, params->latest, params->bytes);
    }
    params->front = 0;
    atomic_init(&params->middle, 1);
    params->back = 2;
    atomic_flag_clear(&params->setting);
}

char *np_params_acquire(np_params *params)
{
    if (atomic_load_explicit(&params->middle, memory_order_relaxed) & FRESH) {
        params->front = atomic_exchange(&params->middle, params->front) & ~FRESH;
    }
    return params->blocks[params->front];
}

char *np_params_begin(np_params *params)
{
    while (atomic_flag_test_and_set_explicit(&params->setting, memory_order_acquire)) {
        sched_yield(); /* another setter holds it for the length of a copy */
    }
    return memcpy(params->blocks[params->back], params->latest, params->bytes);
}

void np_params_end(np_params *params, bool publish)
{
    if (publish) {
        memcpy(params->latest, params->blocks[params->back], params->bytes);
        params->back = atomic_exchange(&params->middle, params->back | FRESH) & ~FRESH;
    }
    atomic_flag_clear_explicit(&params->setting, memory_order_release);
}
