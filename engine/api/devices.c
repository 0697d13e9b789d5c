/* Finding devices by name. A driver is loaded only when a name may need it. */
#include "api/devices.h"

#include "backends/cuda/cuda.h"
#include "backends/opencl/opencl.h"
#include "base/context.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/tensor_device.h"
#include "base/text.h"
#include <string.h>

static const struct {
    const char *name;
    neap_status (*discover)(neap_context *context, neap_error *error);
} drivers[NP_DRIVER_COUNT] = {{"cuda", np_cuda_discover}, {"opencl", np_opencl_discover}};

static bool is_of_driver(const char *name, int driver)
{
    const char *stem = drivers[driver].name;
    for (; *stem && np_lower(*name) == *stem; stem++) {
        name++;
    }
    return !*stem && strchr(":-", *name);
}

/* A lack of memory is no reason to do without the driver for good. */
static neap_status load_driver(np_devices *devices, int driver, neap_error *error)
{
    neap_error found;
    neap_status status = drivers[driver].discover((neap_context *)devices->cpu.context, &found);
    if (status == NEAP_ERROR_MEMORY || status == NEAP_ERROR_LIMIT) {
        return neap_error_set(error, status, NULL, "%s", found.message);
    }
    if (status != NEAP_OK) {
        np_text text =
            np_text_over(devices->drivers[driver].absence, sizeof devices->drivers[driver].absence);
        np_text_print(&text, "%s: %s", drivers[driver].name, found.message);
    }
    devices->drivers[driver].is_loaded = true;
    return NEAP_OK;
}

/* Every one whose devices could have this name, or all for NULL. */
static neap_status load_drivers(neap_context *context, const char *name, neap_error *error)
{
    np_devices *devices = context->devices;
    neap_status status = NEAP_OK;
    pthread_mutex_lock(&devices->lock);
    for (int i = 0; status == NEAP_OK && i < NP_DRIVER_COUNT; i++) {
        if (!devices->drivers[i].is_loaded && (!name || is_of_driver(name, i))) {
            status = load_driver(devices, i, error);
        }
    }
    pthread_mutex_unlock(&devices->lock);
    return status;
}

const neap_device *neap_device_at(neap_context *context, size_t index)
{
    np_device *device = &context->devices->cpu;
    if (index > 0) {
        (void)load_drivers(context, NULL, NULL);
    }
    for (; device && index > 0; index--) {
        device = device->next;
    }
    return device ? &device->about : NULL;
}

const char *neap_device_absence(neap_context *context, size_t index)
{
    (void)load_drivers(context, NULL, NULL);
    for (int i = 0; i < NP_DRIVER_COUNT; i++) {
        const char *absence = context->devices->drivers[i].absence;
        if (absence[0] && index-- == 0) {
            return absence;
        }
    }
    return NULL;
}

static np_device *best_of_kind(np_devices *devices, int kind)
{
    np_device *best = NULL;
    for (np_device *device = devices->cpu.next; device; device = device->next) {
        if ((int)device->about.kind == kind &&
            (!best || device->about.priority > best->about.priority)) {
            best = device;
        }
    }
    return best;
}

static neap_status unknown(np_devices *devices, const char *name, bool is_gpu, neap_error *error)
{
    char words[2048];
    np_text text = np_text_over(words, sizeof words);
    np_suggestion suggestion = {.word = name};
    bool is_of_any = is_gpu;
    for (np_device *device = &devices->cpu; device; device = device->next) {
        np_text_print(&text, "%s%s", device == &devices->cpu ? "" : ", ", device->about.name);
        np_suggest(&suggestion, device->about.name);
    }
    for (int i = 0; i < NP_DRIVER_COUNT; i++) {
        const bool is_meant = is_gpu || is_of_driver(name, i);
        if (is_meant && devices->drivers[i].absence[0]) {
            np_text_print(&text, "; %s", devices->drivers[i].absence);
        }
        is_of_any |= is_meant;
    }
    return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                          "unknown device '%s'; this machine has: %s%s", name, words,
                          is_of_any ? "" : suggestion.text);
}

neap_status neap_device_find(neap_context *context, const char *name, const neap_device **device,
                             neap_error *error)
{
    if (!context || !name || !device) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "finding a device needs a context, a name and a place for it");
    }
    np_devices *devices = context->devices;
    *device = &devices->cpu.about;
    if (np_word_index("cpu|cpu:0", name) >= 0) {
        return NEAP_OK;
    }
    char whole[NP_DEVICE_NAMES_TEXT];
    np_text text = np_text_over(whole, sizeof whole);
    np_text_print(&text, "%s%s", name, strchr(name, ':') ? "" : ":0");
    const int kind = np_word_index("cpu|gpu|fpga|npu", name);
    neap_status status = load_drivers(context, kind == NEAP_DEVICE_GPU ? NULL : name, error);
    np_device *found = np_device_named(devices, whole);
    found = found || kind < 0 ? found : best_of_kind(devices, kind);
    if (status == NEAP_OK && !found) {
        status = load_drivers(context, NULL, error);
        status = status ? status : unknown(devices, name, kind == NEAP_DEVICE_GPU, error);
    }
    *device = status == NEAP_OK ? &found->about : NULL;
    return status;
}

static neap_status add_choice(np_device_choice *choice, np_device *device, neap_error *error)
{
    if (device->about.memory == NEAP_PINNED_MEMORY) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "'%s' is memory for tensors, and runs nothing", device->about.name);
    }
    for (int i = 0; i < choice->count; i++) {
        device = choice->devices[i] == device ? NULL : device;
    }
    if (!device || !device->backend) {
        return NEAP_OK;
    }
    if (choice->count == NP_MAX_TARGETS - 1) {
        return neap_error_set(error, NEAP_ERROR_LIMIT, NULL,
                              "a pipeline has a limit of %d devices beside the CPU", choice->count);
    }
    int at = choice->count++;
    for (; at > 0 && choice->devices[at - 1]->about.priority < device->about.priority; at--) {
        choice->devices[at] = choice->devices[at - 1];
    }
    choice->devices[at] = device;
    return NEAP_OK;
}

neap_status np_choose_devices(neap_context *context, const char *names, np_device_choice *choice,
                              neap_error *error)
{
    *choice = (np_device_choice){0};
    for (neap_status status;; names++) {
        char name[NP_DEVICE_NAMES_TEXT];
        np_text text = np_text_over(name, sizeof name);
        names += strspn(names, " ");
        np_text_add(&text, names, strcspn(names, ","));
        while (text.length > 0 && name[text.length - 1] == ' ') {
            name[--text.length] = '\0';
        }
        const neap_device *found = &context->devices->cpu.about;
        status = neap_device_find(context, name, &found, error);
        status = status ? status : add_choice(choice, np_device_of(found), error);
        names += strcspn(names, ",");
        if (status != NEAP_OK || !*names) {
            return status;
        }
    }
}

char *np_choice_text(const np_device_choice *choice, char chars[NP_DEVICE_NAMES_TEXT])
{
    np_text text = np_text_over(chars, NP_DEVICE_NAMES_TEXT);
    np_text_print(&text, "%s", choice->count ? "" : "cpu");
    for (int i = 0; i < choice->count; i++) {
        np_text_print(&text, "%s%s", i ? "," : "", choice->devices[i]->about.name);
    }
    return chars;
}

static neap_status choose_default(neap_context *context, const neap_context_options *options,
                                  neap_error *error)
{
    const bool given = options->device && options->device[0];
    const char *names = given ? options->device : np_settings_variable(options, "NEAP_DEVICE");
    np_device_choice choice;
    neap_error why;
    neap_status status = np_choose_devices(context, names ? names : "cpu", &choice, &why);
    if (status != NEAP_OK) {
        return neap_error_set(error, status, NULL, "%s%s",
                              given ? "" : "NEAP_DEVICE: ", why.message);
    }
    context->info.device = np_choice_text(&choice, context->devices->chosen);
    return NEAP_OK;
}

neap_status neap_context_create(const neap_context_options *options, neap_context **context,
                                neap_error *error)
{
    return np_context_create(options, choose_default, context, error);
}
