/* The host's own back ends, behind the engine's interface. */
#ifndef NP_BACKENDS_PLUGIN_PLUGIN_H
#define NP_BACKENDS_PLUGIN_PLUGIN_H

#include "ir/foreign.h"
#include "runtime/backend.h"
#include <neap/plugin.h>

extern const np_backend np_plugin_backend;

static inline const neap_backend *np_plugin_of(const np_device *device)
{
    return device->user;
}

/* chain.c: the name of a link's primitive, or NULL if it is not offered to the host. */
const char *np_link_name(const np_link *link);

/* The links as the host sees them, without buffers. There is one access for each operand that is
 * not passed on. Given a builder, sizes are taken at their most. */
neap_primitive *np_describe_chain(np_region *region, const np_builder *b, const np_link *links,
                                  size_t count, const np_access *operands);

/* gather.c */
const char *np_plugin_refusal(const np_device *device, np_builder *b, const np_value *value);
void np_plugin_gather(np_builder *b, const np_target *target, int index, np_value *const *outputs,
                      size_t output_count, bool fuses);

#endif
