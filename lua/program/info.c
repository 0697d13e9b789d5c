/* neap info */
#include "commands.h"
#include "tuning.h"

#include <stdio.h>

static const char *const memory_names[] = {"default", "pinned"};

static void print_devices(neap_context *context)
{
    const neap_device *device = NULL;
    for (size_t i = 0; (device = neap_device_at(context, i)); i++) {
        printf("%-9s %-16s %s, %s memory, %zu MiB: %s\n", i ? "" : "devices", device->name,
               neap_device_kind_name(device->kind), memory_names[device->memory],
               device->memory_bytes >> 20, device->description);
    }
    const char *absence = NULL;
    for (size_t i = 0; (absence = neap_device_absence(context, i)); i++) {
        printf("%-9s %s\n", i ? "" : "absent", absence);
    }
}

static void print_devices_json(json *out, neap_context *context)
{
    const neap_device *device = NULL;
    json_open(out, "devices", '[');
    for (size_t i = 0; (device = neap_device_at(context, i)); i++) {
        json_open(out, NULL, '{');
        json_text(out, "name", device->name);
        json_text(out, "description", device->description);
        json_text(out, "kind", neap_device_kind_name(device->kind));
        json_text(out, "memory", memory_names[device->memory]);
        json_integer(out, "index", device->index);
        json_integer(out, "priority", device->priority);
        json_integer(out, "memory_bytes", (int64_t)device->memory_bytes);
        json_close(out, '}');
    }
    json_close(out, ']');
    const char *absence = NULL;
    json_open(out, "absent_drivers", '[');
    for (size_t i = 0; (absence = neap_device_absence(context, i)); i++) {
        json_text(out, NULL, absence);
    }
    json_close(out, ']');
}

static void print_text(neap_context *context)
{
    const neap_context_info *info = neap_context_describe(context);
    printf("version   %s\n", neap_version());
    printf("cpu       %s\n", info->cpu_name);
    printf("features  %s\n", info->cpu_features);
    printf("caches    L1 %zu KiB, L2 %zu KiB, L3 %zu KiB\n", info->cache_bytes[0] >> 10,
           info->cache_bytes[1] >> 10, info->cache_bytes[2] >> 10);
    printf("paths    ");
    for (const char *const *isa = info->isas; *isa; isa++) {
        printf(" %s", *isa);
    }
    printf("\nisa       %s\n", info->isa);
    printf("threads   %d (%d usable cores)\n", info->threads, info->usable_cores);
    printf("jit       %s\n", info->jit ? "on" : "off");
    printf("fusion    %s\n", neap_fusion_name(info->fusion));
    printf("device    %s\n", info->device);
    print_devices(context);
    printf("memory    up to %g MiB\n", (double)info->memory_limit / (1 << 20));
    printf("packed    up to %g MiB of unused weights\n",
           (double)info->limits->packed_bytes / (1 << 20));
    printf("tuning    ");
    print_tuning(neap_context_tuning(context));
}

static void print_json(neap_context *context)
{
    const neap_context_info *info = neap_context_describe(context);
    json out = {stdout};
    json_open(&out, NULL, '{');
    json_text(&out, "version", neap_version());
    json_text(&out, "cpu", info->cpu_name);
    json_text(&out, "features", info->cpu_features);
    json_open(&out, "cache_bytes", '[');
    for (int level = 0; level < 3; level++) {
        json_integer(&out, NULL, (int64_t)info->cache_bytes[level]);
    }
    json_close(&out, ']');
    json_open(&out, "isas", '[');
    for (const char *const *isa = info->isas; *isa; isa++) {
        json_text(&out, NULL, *isa);
    }
    json_close(&out, ']');
    json_text(&out, "isa", info->isa);
    json_integer(&out, "threads", info->threads);
    json_integer(&out, "usable_cores", info->usable_cores);
    json_bool(&out, "jit", info->jit);
    json_text(&out, "fusion", neap_fusion_name(info->fusion));
    json_text(&out, "device", info->device);
    print_devices_json(&out, context);
    json_number(&out, "memory_limit", (double)info->memory_limit);
    json_number(&out, "packed_limit", (double)info->limits->packed_bytes);
    print_tuning_json(&out, neap_context_tuning(context));
    json_close(&out, '}');
}

bool show_info(neap_context *context, const arguments *args, neap_error *error)
{
    (void)error;
    (args->json ? print_json : print_text)(context);
    return true;
}
