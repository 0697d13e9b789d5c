/* output_allocated and copied_operand: what the caller's buffers cost. */
#include "advice/trial.h"

#include "runtime/staging.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECENT_RUNS = 4,
    LEAST_COPIED_BYTES = 256,
    MOST_TRIED_BYTES = 40 << 20, /* allocators treat all larger blocks alike */
    MOST_HELD = 256,
    MOST_HELD_BYTES = 128 << 20,
    UNTRIED_BYTES_PER_US = 4000
};

/* It happened in most runs, and still does. */
static bool is_habit(const np_adviser *a, np_tally tally)
{
    return tally.count >= NP_HOT_RUNS && 2 * tally.count >= a->runs &&
           tally.latest + RECENT_RUNS > a->runs;
}

static double per_run(const np_adviser *a, np_tally tally, double each_us)
{
    return tally.count < a->runs ? each_us * (double)tally.count / (double)a->runs : each_us;
}

typedef struct churn {
    np_heap *heap;
    neap_spec spec;
    int64_t held; /* at once, as by a collector */
    neap_tensor *tensors[MOST_HELD];
    neap_tensor *kept;
    bool failed;
} churn;

static void write_anew(void *argument)
{
    churn *c = argument;
    int64_t made = 0;
    while (made < c->held &&
           np_tensor_allocate(c->heap, &c->spec, &c->tensors[made], NULL) == NEAP_OK) {
        memset(c->tensors[made++]->data, 1, c->kept->bytes);
    }
    c->failed |= made < c->held;
    for (int64_t i = 0; i < made; i++) {
        neap_tensor_release(c->tensors[i]);
    }
}

static void write_again(void *argument)
{
    churn *c = argument;
    for (int64_t i = 0; i < c->held; i++) {
        memset(neap_tensor_edit(c->kept), 1, c->kept->bytes);
    }
}

static double allocation_us(np_adviser *a, const void *about)
{
    const np_port_facts *own = about;
    int64_t bytes = (int64_t)(own->allocated_bytes / own->allocations.count) + 1;
    int64_t tried = np_least(bytes, MOST_TRIED_BYTES);
    int64_t held = (int64_t)(own->cycle ? own->cycle : own->allocations.count);
    churn c = {a->work.heap,
               {NEAP_U8, 1, {tried}},
               np_least(np_least(MOST_HELD_BYTES / tried, MOST_HELD), held)};
    np_timed pieces[] = {{write_anew, &c}, {write_again, &c}};
    c.failed = np_clock() >= a->measures_until ||
               np_tensor_allocate(c.heap, &c.spec, &c.kept, NULL) != NEAP_OK;
    if (!c.failed) {
        np_time(a, pieces, 2);
        neap_tensor_release(c.kept);
    }
    return c.failed
               ? (double)bytes / UNTRIED_BYTES_PER_US
               : (pieces[0].us - pieces[1].us) / (double)c.held * (double)bytes / (double)tried;
}

static void output_allocated(np_adviser *a, const neap_port *port, const np_port_facts *own)
{
    if (!is_habit(a, own->allocations) || !np_is_wanted(a, NP_CODE_OUTPUT_ALLOCATED, &port->site)) {
        return;
    }
    uint64_t count = own->allocations.count;

    /* A trial may meet page faults that the runs were spared, by the state of the host's heap. */
    double each_us = np_recall(a, allocation_us, own),
           run_us = (double)a->facts->allocating_ns / 1000;
    each_us = run_us > 0 && run_us < each_us ? run_us : each_us;
    np_report(a, (np_finding){
                     NP_CODE_OUTPUT_ALLOCATED, &port->site,
                     NP_WORDS(a, "%" PRIu64 " runs each allocated %" PRIu64 " bytes for '%s'",
                              count, own->allocated_bytes / count, port->name),
                     NP_WORDS(a,
                              "keep the first run's '%s' and pass it to the later ones, which then "
                              "fill it again: outputs = p:run(inputs, outputs)",
                              port->name),
                     per_run(a, own->allocations, each_us), count});
}

/* A run also passes over the buffer into another as large, which shares the caches with the copy.
 */
typedef struct copying {
    np_step step;
    char *slot, *other;
    size_t bytes;
} copying;

static void pass_over(void *argument)
{
    const copying *c = argument;
    memcpy(c->other, c->slot, c->bytes);
}

static void copy_and_pass_over(void *argument)
{
    const copying *c = argument;
    for (int64_t task = 0; task < c->step.task_count; task++) {
        c->step.run(c->step.state, &(np_task){.index = task});
    }
    pass_over(argument);
}

/* The bytes that lie before the first element, and all that the elements span. */
static double span_of(const neap_tensor *tensor, int64_t *before)
{
    double span = (double)neap_type_size(tensor->spec.type);
    *before = 0;
    for (int axis = 0; axis < tensor->spec.rank; axis++) {
        int64_t reach = (tensor->spec.shape[axis] - 1) * tensor->strides[axis];
        span += (double)llabs(reach);
        *before -= np_least(reach, 0);
    }
    return span;
}

static void halve_widest_axis(neap_tensor *tensor)
{
    int64_t *shape = tensor->spec.shape;
    int widest = 0;
    for (int axis = 0; axis < tensor->spec.rank; axis++) {
        if (shape[widest] == 1 ||
            (shape[axis] > 1 && llabs(tensor->strides[axis]) > llabs(tensor->strides[widest]))) {
            widest = axis;
        }
    }
    shape[widest] = (shape[widest] + 1) / 2;
    tensor->count = np_product(shape, tensor->spec.rank);
    tensor->bytes = (size_t)tensor->count * neap_type_size(tensor->spec.type);
}

static double copy_us(np_adviser *a, const np_port_facts *own, bool inward)
{
    neap_tensor like = {.contiguous = own->is_contiguous, .spec = own->copied};
    int64_t count = like.count = np_product(like.spec.shape, like.spec.rank), before;
    size_t bytes = like.bytes = (size_t)count * neap_type_size(like.spec.type);
    memcpy(like.strides, own->strides, sizeof like.strides);
    while (span_of(&like, &before) + (double)like.bytes > MOST_TRIED_BYTES) {
        halve_widest_axis(&like);
    }
    size_t room = 2 * like.bytes + 1 + (size_t)span_of(&like, &before);
    void *memory;
    if (np_clock() >= a->measures_until ||
        np_heap_allocate(a->work.heap, room, &memory, NULL) != NEAP_OK) {
        return (double)bytes / UNTRIED_BYTES_PER_US;
    }
    np_staging copy = {&like, memset(memory, 0, room), inward};
    like.data = copy.slot + 2 * like.bytes + like.contiguous + before;
    copying c = {np_staging_step(&copy, a->plan->threads), copy.slot, copy.slot + like.bytes,
                 like.bytes};
    np_timed pieces[] = {{copy_and_pass_over, &c}, {pass_over, &c}};
    np_time(a, pieces, 2);
    neap_free(memory);
    return (pieces[0].us - pieces[1].us) / c.step.threads * (double)count / (double)like.count;
}

static double copy_in_us(np_adviser *a, const void *about)
{
    return copy_us(a, about, true);
}

static double copy_out_us(np_adviser *a, const void *about)
{
    return copy_us(a, about, false);
}

static void copied_operand(np_adviser *a, const neap_port *port, const np_port_facts *own,
                           bool is_input)
{
    size_t size = neap_type_size(own->copied.type);
    if (!a->plan || !is_habit(a, own->copies) ||
        (size_t)np_product(own->copied.shape, own->copied.rank) * size < LEAST_COPIED_BYTES ||
        !np_is_wanted(a, NP_CODE_COPIED_OPERAND, &port->site)) {
        return;
    }
    const char *message =
        NP_WORDS(a, "%" PRIu64 " runs each copied the %s '%s', because %s", own->copies.count,
                 is_input ? "input" : "output", port->name,
                 own->is_contiguous ? "its memory is misaligned"
                                    : "its elements do not follow each other in memory");
    const char *fix =
        own->is_contiguous
            ? NP_WORDS(a, "start '%s' at an address that is a multiple of %zu", port->name, size)
            : NP_WORDS(a, "keep '%s' in an array of its own, row after row without gaps",
                       port->name);
    double each_us = np_recall(a, is_input ? copy_in_us : copy_out_us, own);
    np_report(a, (np_finding){NP_CODE_COPIED_OPERAND, &port->site, message, fix,
                              per_run(a, own->copies, each_us), own->copies.count});
}

void np_advise_on_buffers(np_adviser *a)
{
    const np_port_list *ports = a->recipe->ports;
    for (size_t i = 0; i < ports[NEAP_INPUTS].count; i++) {
        copied_operand(a, ports[NEAP_INPUTS].items[i], &a->facts->ports[NEAP_INPUTS][i], true);
    }
    for (size_t i = 0; i < ports[NEAP_OUTPUTS].count; i++) {
        const np_port_facts *own = &a->facts->ports[NEAP_OUTPUTS][i];
        copied_operand(a, ports[NEAP_OUTPUTS].items[i], own, false);
        output_allocated(a, ports[NEAP_OUTPUTS].items[i], own);
    }
}
