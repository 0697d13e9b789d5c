/* Defining the host's own devices, and ways between devices. */
#include "api/devices.h"

#include "backends/plugin/plugin.h"
#include "base/text.h"
#include "base/transfer.h"
#include <string.h>

enum { LONGEST_NAME = 40 };

typedef struct own_device {
    neap_backend plugin;
    char name[LONGEST_NAME + 16];
} own_device;

static neap_status allocate(void *user, size_t bytes, void **handle, neap_error *error)
{
    const own_device *d = user;
    neap_error said;
    neap_status status = d->plugin.allocate(d->plugin.user, bytes, handle, np_blank(&said));
    return np_callback_outcome(d->name, "allocating", status, &said, error);
}

static void release(void *user, void *handle)
{
    const own_device *d = user;
    d->plugin.release(d->plugin.user, handle);
}

static neap_status copy(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error)
{
    const own_device *d = user;
    neap_error said;
    neap_status status = d->plugin.copy(d->plugin.user, to, from, bytes, np_blank(&said));
    return np_callback_outcome(d->name, "copying", status, &said, error);
}

static neap_status wait(void *user, bool *is_done, neap_error *error)
{
    const own_device *d = user;
    neap_error said;
    neap_status status =
        d->plugin.wait ? d->plugin.wait(d->plugin.user, is_done, np_blank(&said)) : NEAP_OK;
    return np_callback_outcome(d->name, "waiting", status, &said, error);
}

static void close_device(void *user)
{
    own_device *d = user;
    if (d->plugin.close) {
        d->plugin.close(d->plugin.user);
    }
    neap_free(d);
}

static const char *problem_with(const neap_backend *plugin)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    const char *name = plugin->name ? plugin->name : "";
    if (!name[0] || name[strspn(name, letters)] || strlen(name) > LONGEST_NAME) {
        return "a name of up to 40 small letters, digits and '_'";
    }
    if (np_word_index("cpu|opencl|cuda", name) >= 0) {
        return "a name that no built-in one has";
    }
    if (plugin->kind < NEAP_DEVICE_GPU || plugin->kind > NEAP_DEVICE_NPU || plugin->index < 0) {
        return "the kind gpu, fpga or npu, and an index of 0 or more";
    }
    return plugin->allocate && plugin->release && plugin->copy && plugin->supports && plugin->run
               ? NULL
               : "'allocate', 'release', 'copy', 'supports' and 'run'";
}

static neap_status check_context(const neap_context *context, neap_error *error)
{
    return context->info.sandboxed ? neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                                                    "a sandbox cannot change the devices")
                                   : NEAP_OK;
}

neap_status neap_backend_define(neap_context *context, const neap_backend *backend,
                                neap_error *error)
{
    static const np_device_calls calls = {NULL, allocate, release, copy, wait, close_device};
    own_device draft;
    neap_status status =
        np_options_read(backend, &draft.plugin, sizeof draft.plugin, "neap_backend", error);
    const char *problem = !context ? "a context" : status ? NULL : problem_with(&draft.plugin);
    if (problem) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a back end needs %s", problem);
    }
    void *memory = NULL;
    status = status ? status : check_context(context, error);
    status = status ? status : np_heap_allocate(context->heap, sizeof draft, &memory, error);
    if (!memory) {
        return status;
    }
    const neap_backend *plugin = &draft.plugin;
    np_text name = np_text_over(draft.name, sizeof draft.name);
    np_text_print(&name, "%s:%d", plugin->name, plugin->index);
    const np_device device = {{draft.name, plugin->description, plugin->kind, NEAP_DEFAULT_MEMORY,
                               plugin->index, plugin->priority, plugin->memory_bytes},
                              &calls,
                              memcpy(memory, &draft, sizeof draft),
                              &np_plugin_backend};
    np_device *added;
    pthread_mutex_lock(&context->devices->lock);
    status = np_device_add(context, &device, &added, error);
    pthread_mutex_unlock(&context->devices->lock);
    if (status != NEAP_OK) {
        neap_free(memory);
    }
    return status;
}

neap_status neap_transfer_define(neap_context *context, const char *from, const char *to,
                                 neap_copy_function *function, void *user, neap_error *error)
{
    const neap_device *source = NULL, *destination = NULL;
    neap_status status = neap_device_find(context, from, &source, error);
    status = status ? status : neap_device_find(context, to, &destination, error);
    status = status ? status : check_context(context, error);
    if (status != NEAP_OK) {
        return status;
    }
    if (!function || (source->kind == NEAP_DEVICE_CPU && destination->kind == NEAP_DEVICE_CPU)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a transfer needs a function, and a device that is not the CPU");
    }
    return np_route_add(np_device_of(source),
                        &(np_route){np_device_of(destination), function, user}, error);
}
