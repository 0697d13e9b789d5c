#include "staging.h"

#include "folders.h"
#include "platform.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_pipe(const char *path)
{
    path_facts facts = inspect_path(path);
    return facts.exists && !facts.is_regular;
}

bool writes_to_pipe(const session *self, const batch *files, size_t index)
{
    bool found = false;
    for (size_t i = 0; !found && i < self->outputs.binding_count; i++) {
        char *path = batch_path(files, index, &self->outputs.bindings[i]);
        found = is_pipe(path);
        free(path);
    }
    return found;
}

char *staged_path(const session *self, const binding *given, const char *path)
{
    if (self->outputs.binding_count == 1 || is_pipe(path)) {
        return NULL;
    }
    char *resolved = resolve_path(path);
    char *staged =
        new_text("%.*s/.neap-%ld-%td%s", (int)(strrchr(resolved, '/') - resolved), resolved,
                 (long)getpid(), given - self->outputs.bindings, strrchr(path, '.'));
    free(resolved);
    return staged;
}

bool name_real_paths(const session *self, const batch *files, size_t index, neap_error *error)
{
    for (size_t i = 0; i < self->outputs.binding_count; i++) {
        const binding *given = &self->outputs.bindings[i];
        char *path = batch_path(files, index, given);
        char *staged = staged_path(self, given, path);
        const char *mention = staged ? strstr(error->message, staged) : NULL;
        if (mention) {
            fail(error, NULL, "%.*s%s%s", (int)(mention - error->message), error->message, path,
                 mention + strlen(staged));
        }
        free(staged);
        free(path);
    }
    return false;
}
