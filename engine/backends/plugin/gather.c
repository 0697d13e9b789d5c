/* Asks a host's back end what it takes, and what it fuses. A link only ever joins the one reader of
 * its result, so fusing makes no cycle. */
#include "backends/plugin/plugin.h"

#include "ir/views.h"
#include <string.h>

enum { MOST_LINKS = 32 };

/* A value's chain, or one that is being tried. */
typedef struct chain {
    np_link *links;
    size_t count;
    np_value **operands;
    int operand_count;
} chain;

static np_link_tensor tensor_of(const np_value *value)
{
    np_link_tensor tensor = {value->type, value->shape.rank};
    memcpy(tensor.shape, value->shape.dims, (size_t)value->shape.rank * sizeof(np_dim));
    return tensor;
}

/* `passed` is the operand that comes from the chain of `before`. Both may be NULL. */
static chain extend(np_builder *b, const np_value *before, const np_value *passed,
                    const np_value *value)
{
    chain made = {NULL, before ? np_link_count(before->details_size) : 0, NULL,
                  before ? before->operand_count : 0};
    made.links = NP_NEW(b->region, np_link, made.count + 1);
    made.operands = NP_NEW(b->region, np_value *, made.operand_count + value->operand_count);
    if (before) {
        memcpy(made.links, before->details, before->details_size);
        memcpy(made.operands, before->operands, (size_t)made.operand_count * sizeof(np_value *));
    }
    np_link *link = &made.links[made.count++];
    *link = (np_link){value->origin, value->kind, value->operand_count, .result = tensor_of(value)};
    if (value->details_size > 0 && value->details_size <= sizeof link->details) {
        memcpy(&link->details, value->details, value->details_size);
    }
    for (int i = 0; i < value->operand_count; i++) {
        if (passed && value->operands[i] == passed) {
            link->passed_operands |= INT64_C(1) << i;
            link->passed = tensor_of(passed);
        } else {
            made.operands[made.operand_count++] = value->operands[i];
        }
    }
    return made;
}

static const neap_primitive *describe(np_builder *b, const chain *c)
{
    np_access *operands = NP_NEW(b->region, np_access, c->operand_count);
    for (int i = 0; i < c->operand_count; i++) {
        const np_link_tensor tensor = tensor_of(c->operands[i]);
        operands[i] = (np_access){NULL, c->operands[i]->type, c->operands[i]->shape.rank};
        memcpy(operands[i].shape, tensor.shape, sizeof tensor.shape);
    }
    return np_describe_chain(b->region, b, c->links, c->count, operands);
}

const char *np_plugin_refusal(const np_device *device, np_builder *b, const np_value *value)
{
    const neap_backend *plugin = np_plugin_of(device);
    const chain alone = extend(b, NULL, NULL, value);
    const char *name = np_link_name(alone.links);
    if (name && plugin->supports(plugin->user, describe(b, &alone))) {
        return NULL;
    }
    return np_region_print(b->region, "it has no %s for %s",
                           name ? name : np_primitive_name(value->kind),
                           neap_type_name(value->type));
}

/* How many values read each one. An output counts as two. */
static size_t *count_readers(np_builder *b, np_value *const *outputs, size_t output_count)
{
    size_t *readers = NP_NEW(b->region, size_t, b->values.count);
    const np_value **latest = NP_NEW(b->region, const np_value *, b->values.count);
    for (size_t id = 0; id < b->values.count; id++) {
        const np_value *value = b->values.items[id];
        for (int i = 0; i < value->operand_count; i++) {
            const size_t read = value->operands[i]->id;
            readers[read] += latest[read] != value;
            latest[read] = value;
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        readers[outputs[i]->id] += 2;
    }
    return readers;
}

static chain longest_chain(np_builder *b, const neap_backend *plugin, const size_t *readers,
                           const np_value *value)
{
    for (int i = 0; readers && i < value->operand_count; i++) {
        const np_value *passed = value->operands[i];
        const np_value *before = np_is_reshape(b, passed) ? passed->operands[0] : passed;
        if (before->kind != NP_FOREIGN || before->target != value->target ||
            readers[passed->id] > 1 || readers[before->id] > 1 ||
            np_link_count(before->details_size) == MOST_LINKS) {
            continue;
        }
        const chain tried = extend(b, before, passed, value);
        if (plugin->fuses(plugin->user, describe(b, &tried), tried.count)) {
            return tried;
        }
    }
    return extend(b, NULL, NULL, value);
}

void np_plugin_gather(np_builder *b, const np_target *target, int index, np_value *const *outputs,
                      size_t output_count, bool fuses)
{
    const neap_backend *plugin = np_plugin_of(target->device);
    const size_t *readers = fuses && plugin->fuses ? count_readers(b, outputs, output_count) : NULL;
    for (size_t id = 0; id < b->values.count; id++) {
        np_value *value = b->values.items[id];
        if (value->target == index) {
            const chain made = longest_chain(b, plugin, readers, value);
            value->kind = NP_FOREIGN;
            value->operands = made.operands;
            value->operand_count = made.operand_count;
            value->details = made.links;
            value->details_size = made.count * sizeof(np_link);
        }
    }
}
