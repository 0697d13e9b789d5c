/* device_fallback and device_transfer. */
#include "advice/trial.h"

#include "base/transfer.h"
#include "runtime/traffic.h"
#include <inttypes.h>
#include <string.h>

/* A param is how a number gets to the device, so sending a small one is no fault. */
enum { SMALL_PARAM_BYTES = 4096, MOST_TIMED_BYTES = 16 << 20 };

typedef struct copying {
    neap_buffer to, from;
    size_t bytes;
} copying;

static void copy(void *argument)
{
    const copying *c = argument;
    (void)np_transfer_now(c->to, c->from, c->bytes, NULL);
}

/* Timed on the device's arena, which holds nothing between runs. */
static double copy_us(np_adviser *a, const void *about)
{
    const np_crossing *c = about;
    const np_target *device = np_is_cpu(c->source) ? c->destination : c->source;
    const size_t bytes = (size_t)np_least(
        (int64_t)c->bytes, np_least((int64_t)device->arena->bytes, MOST_TIMED_BYTES));
    if (bytes == 0 || np_clock() >= a->measures_until) {
        return np_copy_ns((double)c->bytes) / 1000;
    }
    const neap_buffer here =
        np_host_buffer(device->device, memset(np_region_bulk(&a->work, bytes), 0, bytes));
    const neap_buffer there = np_block_at(device->arena, 0);
    copying work =
        np_is_cpu(c->source) ? (copying){there, here, bytes} : (copying){here, there, bytes};
    np_timed piece = {copy, &work};
    np_time(a, &piece, 1);
    return piece.us * (double)c->bytes / (double)bytes;
}

static bool is_of_port(const np_plan *plan, const np_crossing *c)
{
    const size_t slot = (size_t)(np_is_cpu(c->source) ? c->from : c->to);
    return c->table || slot < plan->input_count + plan->param_count + plan->output_count;
}

/* The copies that each partition of the CPU's causes, in the partitions on either side of it. */
typedef NP_LIST(const np_crossing *) detour;

static const detour *find_detours(np_adviser *a)
{
    const np_traffic *traffic = a->plan->traffic;
    detour *detours = NP_NEW(&a->work, detour, a->plan->partitions.count);
    for (size_t i = 0; i < traffic->crossings.count; i++) {
        const np_crossing *c = traffic->crossings.items[i];
        const size_t cause = np_is_cpu(c->source) ? c->partition - 1 : c->partition + 1;
        if (!is_of_port(a->plan, c) && cause < a->plan->partitions.count) {
            NP_PUSH(&a->work, &detours[cause], c);
        }
    }
    return detours;
}

static void advise_on_partition(np_adviser *a, size_t index, const detour *copies)
{
    const np_partition *partition = &a->plan->partitions.items[index];
    size_t refused = 0, light = 0;
    double us = 0;
    for (size_t i = 0; i < partition->nodes.count; i++) {
        const np_verdict *node = partition->nodes.items[i];
        refused += node->is_refused;
        light += node->is_too_light && !node->is_refused;
        us += node->cpu_ns / 1000;
    }
    for (size_t i = 0, priced = 0; i < partition->nodes.count; i++) {
        const np_verdict *node = partition->nodes.items[i];
        if (!node->is_refused || !np_is_wanted(a, NP_CODE_DEVICE_FALLBACK, &node->origin->site)) {
            continue;
        }
        for (; priced < copies->count; priced++) {
            us += np_recall(a, copy_us, copies->items[priced]);
        }
        const bool is_at_end = index == 0 || index + 1 == a->plan->partitions.count;
        const char *fix =
            is_at_end ? "use operations and types that the device has, or run this graph on the CPU"
                      : "use operations and types that the device has, or move this node "
                        "to the start or the end of the graph, where it adds no copies";
        const char *others =
            light ? NP_WORDS(a, ", with %zu other node%s that would not repay the copies", light,
                             light == 1 ? "" : "s")
                  : "";
        np_report(a,
                  (np_finding){NP_CODE_DEVICE_FALLBACK, &node->origin->site,
                               NP_WORDS(a, "%s runs on the CPU%s; %s", node->origin->operation,
                                        others, np_refusal_words(&a->work, node, a->plan->targets)),
                               fix, us / (double)refused, a->runs});
    }
}

/* An output that the CPU reads too is copied wherever its tensor is. */
static bool was_needless(const np_plan *plan, const np_crossing *c)
{
    return c->has_crossed && !c->table && !(c->param && c->bytes < SMALL_PARAM_BYTES) &&
           is_of_port(plan, c) && (c->is_sole || np_is_cpu(c->source));
}

static double device_work_ns(const np_plan *plan)
{
    double ns = 0;
    for (size_t i = 0; i < plan->partitions.count; i++) {
        const np_partition *partition = &plan->partitions.items[i];
        for (size_t k = 0; !np_is_cpu(partition->target) && k < partition->nodes.count; k++) {
            ns += partition->nodes.items[k]->cpu_ns;
        }
    }
    return ns;
}

static void advise_on_transfers(np_adviser *a)
{
    const np_traffic *traffic = a->plan->traffic;
    const np_crossing *largest = NULL;
    uint64_t bytes = 0;
    double ns = 0, us = 0;
    for (size_t i = 0; i < traffic->crossings.count; i++) {
        const np_crossing *c = traffic->crossings.items[i];
        if (was_needless(a->plan, c)) {
            largest = !largest || c->bytes > largest->bytes ? c : largest;
            bytes += c->bytes;
            ns += np_copy_ns((double)c->bytes);
        }
    }
    if (!largest || ns <= device_work_ns(a->plan) ||
        !np_is_wanted(a, NP_CODE_DEVICE_TRANSFER, &largest->origin->site)) {
        return;
    }
    for (size_t i = 0; i < traffic->crossings.count; i++) {
        const np_crossing *c = traffic->crossings.items[i];
        us += was_needless(a->plan, c) ? np_recall(a, copy_us, c) : 0;
    }
    const char *device =
        (np_is_cpu(largest->source) ? largest->destination : largest->source)->device->about.name;
    np_report(a,
              (np_finding){NP_CODE_DEVICE_TRANSFER, &largest->origin->site,
                           NP_WORDS(a,
                                    "each run copies %" PRIu64 " bytes to and from %s, which "
                                    "outweighs its work there",
                                    bytes, device),
                           NP_WORDS(a,
                                    "keep the inputs and outputs on the device between runs, with "
                                    "t:to(\"%s\" [, context]) or neap_tensor_to(), in the "
                                    "pipeline's own context; or run this graph on the CPU",
                                    device),
                           us, a->runs});
}

void np_advise_on_devices(np_adviser *a)
{
    if (!a->plan || !a->plan->traffic) {
        return;
    }
    const detour *detours = find_detours(a);
    for (size_t i = 0; i < a->plan->partitions.count; i++) {
        if (np_is_cpu(a->plan->partitions.items[i].target)) {
            advise_on_partition(a, i, &detours[i]);
        }
    }
    advise_on_transfers(a);
}
