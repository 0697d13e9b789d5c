/* Devices, tensors on them, and a pipeline's partitions. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "loans.h"
#include "sandbox.h"
#include <string.h>

void npl_allow_device(lua_State *L, const npl_module *m, const char *name)
{
    if (name && strcmp(name, "cpu") != 0 &&
        strcmp(name, neap_context_describe(m->context)->device) != 0) {
        npl_refuse_in_sandbox(L, m, "choose a device");
    }
}

/* A tensor that is already there is shared, under a new object that closes on its own. */
int npl_to_device(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    neap_context *context = npl_hold_context(L, m, 3);
    npl_collect(L, m, context);
    npl_object *object = npl_new(L, m, NPL_TENSOR);
    const int result = lua_gettop(L);
    neap_tensor *moved = NULL;
    for (bool may_reclaim = true;; may_reclaim = false) {
        neap_tensor *tensor = npl_check(L, m, 1, NPL_TENSOR, NPL_SELF);
        const char *device = npl_check_text(L, 2, "the device");
        npl_allow_device(L, m, device);
        neap_error error;
        const neap_status status = neap_tensor_to(context, tensor, device, &moved, &error);
        if (moved == tensor) {
            neap_tensor_release(moved);
            npl_share_tensor(L, m, object, npl_test(L, m, 1));
            break;
        }
        if (status == NEAP_OK || !may_reclaim) {
            npl_try(L, status, &error);
            npl_adopt_tensor(L, m, object, moved);
            break;
        }
        npl_reclaim(L, m, context, &error);
    }
    lua_pushvalue(L, result);
    return 1;
}

static void push_device(lua_State *L, const neap_device *device)
{
    neap_device_usage usage = {sizeof usage};
    neap_device_measure(device, &usage);
    lua_newtable(L);
    npl_set_text(L, "name", device->name);
    npl_set_text(L, "description", device->description);
    npl_set_text(L, "kind", neap_device_kind_name(device->kind));
    npl_set_text(L, "memory", device->memory == NEAP_PINNED_MEMORY ? "pinned" : "default");
    npl_set_count(L, "index", (uint64_t)device->index);
    lua_pushinteger(L, device->priority);
    lua_setfield(L, -2, "priority");
    npl_set_count(L, "memory_bytes", device->memory_bytes);
    npl_set_count(L, "used_bytes", usage.used_bytes);
    npl_set_count(L, "pooled_bytes", usage.pooled_bytes);
    npl_set_count(L, "allocations", usage.allocations);
    npl_set_count(L, "builds", usage.builds);
}

int npl_list_devices(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_refuse_in_sandbox(L, m, "list the devices");
    npl_take_arguments(L, 1);
    neap_context *context = npl_hold_context(L, m, 1);
    const neap_device *device = NULL;
    lua_newtable(L);
    for (size_t i = 0; (device = neap_device_at(context, i)); i++) {
        push_device(L, device);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void push_partition(lua_State *L, const neap_partition *partition)
{
    lua_newtable(L);
    npl_set_text(L, "device", partition->device->name);
    npl_set_count(L, "transfers", partition->transfers);
    npl_set_count(L, "bytes_in", partition->bytes_in);
    npl_set_count(L, "bytes_out", partition->bytes_out);
    lua_newtable(L);
    for (size_t i = 0; i < partition->node_count; i++) {
        const neap_placed_node *node = partition->nodes[i];
        lua_newtable(L);
        npl_set_text(L, "node", node->site.node);
        npl_set_text(L, "operation", node->operation);
        npl_set_text(L, "file", node->site.file);
        npl_set_count(L, "line", (uint64_t)node->site.line);
        npl_set_text(L, "code", node->code);
        npl_set_text(L, "why", node->why);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "nodes");
}

static int push_partitions(lua_State *L)
{
    const neap_partitions *list = lua_touserdata(L, 1);
    const neap_partition *partition = NULL;
    lua_newtable(L);
    for (size_t i = 0; (partition = neap_partitions_at(list, i)); i++) {
        push_partition(L, partition);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int npl_list_partitions(lua_State *L)
{
    npl_take_arguments(L, 1);
    neap_pipeline *pipeline = npl_check(L, npl_enter(L), 1, NPL_PIPELINE, NPL_SELF);
    neap_error error;
    neap_partitions *list;
    npl_try(L, neap_pipeline_partitions(pipeline, &list, &error), &error);
    const neap_status status =
        npl_protect(L, push_partitions, list, 1, "list the partitions", &error);
    neap_partitions_release(list);
    npl_try(L, status, &error);
    return 1;
}
