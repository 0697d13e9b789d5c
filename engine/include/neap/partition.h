/* How a plan is divided among the CPU and the pipeline's devices, and why. */
#ifndef NEAP_PARTITION_H
#define NEAP_PARTITION_H

#include <neap/device.h>
#include <neap/pipeline.h>

typedef struct neap_placed_node {
    neap_site site;
    const char *operation;

    /* On the CPU of a pipeline with devices: "unsupported" if none of them can run it, "too_light"
     * if it would not repay its copies, or "moves" if it only rearranges elements. Otherwise "". */
    const char *code;
    const char *why; /* in words, or "" */
} neap_placed_node;

/* Steps that run one after another on one device. A node may have parts in several. */
typedef struct neap_partition {
    const neap_device *device;
    const neap_placed_node *const *nodes;
    size_t node_count;

    /* For a device, when the tensors of a run are the CPU's. Constants are copied only once. */
    size_t transfers;
    uint64_t bytes_in, bytes_out;
} neap_partition;

typedef struct neap_partitions neap_partitions;

/* Those of the latest plan in use, in their order. There are none before the first plan, or if the
 * pipeline has no device. It gives NEAP_ERROR_BUSY during a run. */
NEAP_API neap_status neap_pipeline_partitions(neap_pipeline *pipeline, neap_partitions **list,
                                              neap_error *error);

/* NULL after the last. It lasts as long as the list. */
NEAP_API const neap_partition *neap_partitions_at(const neap_partitions *list, size_t index);
NEAP_API void neap_partitions_release(neap_partitions *list);

#endif
