#include "base/library.h"

#include "base/float_mode.h"
#include "base/platform.h"
#include <stdio.h>
#include <string.h>

bool np_library_load(const char *file, const char *names, void *table,
                     char why[NP_LIBRARY_WHY_TEXT])
{
    /* One that was built with fast-math changes the mode as it loads. */
    const np_float_mode mode = np_float_mode_enter(false);
    void *library = np_library_open(file, why, NP_LIBRARY_WHY_TEXT);
    np_float_mode_leave(mode);
    if (!library) {
        return false;
    }
    for (char *entry = table; *names; names += strlen(names) + 1, entry += sizeof(void *)) {
        void *function = np_library_find(library, names);
        if (!function) {
            (void)snprintf(why, NP_LIBRARY_WHY_TEXT, "%s is too old, as it lacks %s", file, names);
            return false;
        }
        memcpy(entry, (const void *)&function, sizeof function);
    }
    return true;
}
