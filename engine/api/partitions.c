/* A plan's partitions, as the host sees them. */
#include "api/pipeline.h"

#include "runtime/traffic.h"
#include <neap/partition.h>

struct neap_partitions {
    np_region region; /* holds the list itself */
    neap_context *context;
    neap_partition *items;
    size_t count;
};

typedef struct listing {
    const neap_pipeline *pipeline;
    np_region region;
    neap_partitions *list;
} listing;

static const neap_placed_node *describe(np_region *region, const np_plan *plan,
                                        const np_verdict *verdict, bool is_on_cpu)
{
    const neap_site *site = &verdict->origin->site;
    neap_placed_node node = {{np_region_text(region, site->file), site->line, site->column,
                              np_region_text(region, site->node)},
                             np_region_text(region, verdict->origin->operation),
                             "",
                             ""};
    if (is_on_cpu && verdict->is_refused) {
        node.code = "unsupported";
        node.why = np_refusal_words(region, verdict, plan->targets);
    } else if (is_on_cpu && verdict->is_too_light) {
        node.code = "too_light";
        node.why = "its work would not repay the copies";
    } else if (is_on_cpu) {
        node.code = "moves";
        node.why = "it only moves or checks elements";
    }
    return np_region_copy(region, &node, sizeof node);
}

static void count_transfers(const np_plan *plan, neap_partition *items)
{
    for (size_t i = 0; plan->traffic && i < plan->traffic->crossings.count; i++) {
        const np_crossing *c = plan->traffic->crossings.items[i];
        if (!c->table) {
            neap_partition *partition = &items[c->partition];
            partition->transfers++;
            *(np_is_cpu(c->destination) ? &partition->bytes_out : &partition->bytes_in) += c->bytes;
        }
    }
}

static void make_list(void *argument)
{
    listing *l = argument;
    const np_plan *plan = l->pipeline->plans;
    const size_t count = plan ? plan->partitions.count : 0;
    neap_partition *items = NP_NEW(&l->region, neap_partition, count);
    for (size_t i = 0; i < count; i++) {
        const np_partition *partition = &plan->partitions.items[i];
        const neap_placed_node **nodes =
            NP_NEW(&l->region, const neap_placed_node *, partition->nodes.count);
        for (size_t k = 0; k < partition->nodes.count; k++) {
            nodes[k] =
                describe(&l->region, plan, partition->nodes.items[k], np_is_cpu(partition->target));
        }
        items[i] =
            (neap_partition){&partition->target->device->about, nodes, partition->nodes.count};
    }
    if (count > 0) {
        count_transfers(plan, items);
    }
    l->list = NP_NEW(&l->region, neap_partitions, 1);
    *l->list =
        (neap_partitions){l->region, neap_context_retain(l->pipeline->context), items, count};
}

neap_status neap_pipeline_partitions(neap_pipeline *pipeline, neap_partitions **list,
                                     neap_error *error)
{
    if (!list) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the partitions need a place");
    }
    *list = NULL;
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_trap trap = {.error = error};
    listing l = {pipeline, {.heap = pipeline->context->heap, .trap = &trap}};
    status = np_protect(&trap, make_list, &l);
    if (status == NEAP_OK) {
        *list = l.list;
    } else {
        np_region_free(&l.region);
    }
    np_pipeline_leave(pipeline);
    return status;
}

const neap_partition *neap_partitions_at(const neap_partitions *list, size_t index)
{
    return list && index < list->count ? &list->items[index] : NULL;
}

void neap_partitions_release(neap_partitions *list)
{
    if (list) {
        neap_partitions copy = *list;
        np_region_free(&copy.region);
        neap_context_release(copy.context);
    }
}
