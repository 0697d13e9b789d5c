/* Generated code for people to look at: a file of its bytes, and a line in perf's map. */
#define _POSIX_C_SOURCE 200809L
#include "backends/cpu/jit/jit.h"

#include "base/platform.h"
#include <unistd.h>

/* A user's name becomes part of a path and of a line, so only letters and digits come through. */
static const char *harmless_name(np_region *work, const np_origin *origin)
{
    const char *given = !origin ? NULL : origin->site.node ? origin->site.node : origin->operation;
    char *name = np_region_print(work, "%.48s", given ? given : "map");
    for (char *c = name; *c; c++) {
        bool plain =
            (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || (*c >= '0' && *c <= '9');
        *c = (char)(plain ? *c : '_');
    }
    return name;
}

/* Several functions may come from nodes of one name, so each takes the first number that is free.
 */
void np_jit_dump(np_region *work, const char *folder, const np_jit_pending *function,
                 const void *address)
{
    long process = getpid();
    const char *node = harmless_name(work, function->origin);
    unsigned long long start = (uintptr_t)address;
    (void)np_folder_create(folder);
    np_file_facts taken;
    const char *name = NULL;
    const char *path = NULL;
    for (int number = 0; !path || np_path_inspect(path, &taken) == 0; number++) {
        name = np_region_print(work, "neap_%s_%ld_%d", node, process, number);
        path = np_region_print(work, "%s/%s.bin", folder, name);
    }
    np_code_dump(path, (neap_bytes){function->bytes, function->size},
                 np_region_print(work, "%llx %zx %s\n", start, function->size, name));
}
