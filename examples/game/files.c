#define _POSIX_C_SOURCE 200809L
#include "files.h"

#include <SDL.h>
#include <sys/stat.h>

/* Returns whether the stamp has changed. */
static bool take_stamp(watched_file *file)
{
    struct stat status = {0};
    (void)stat(file->path, &status);
    int64_t stamp[] = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                       (int64_t)status.st_ino};
    bool has_changed = memcmp(stamp, file->stamp, sizeof stamp) != 0;
    memcpy(file->stamp, stamp, sizeof stamp);
    return has_changed;
}

static void watch(folder *scripts, const char *path)
{
    for (int i = 0; i < scripts->count; i++) {
        if (strcmp(scripts->files[i].path, path) == 0) {
            return;
        }
    }
    if (scripts->count < MOST_FILES) {
        watched_file *file = &scripts->files[scripts->count++];
        SDL_strlcpy(file->path, path, sizeof file->path);
        take_stamp(file);
    }
}

static neap_status read_file(void *user, const char *name, const void **contents, size_t *bytes,
                             neap_error *error)
{
    folder *scripts = user;
    char path[PATH_BYTES];
    if (name[0] == '/' || strncmp(name, "..", 2) == 0 ||
        SDL_snprintf(path, sizeof path, "%s/%s", scripts->path, name) >= PATH_BYTES) {
        return neap_error_set(error, NEAP_ERROR_FILE, NULL, "it is not in the folder of scripts");
    }
    watch(scripts, path);
    *contents = SDL_LoadFile(path, bytes);
    return *contents ? NEAP_OK : neap_error_set(error, NEAP_ERROR_FILE, NULL, "%s", SDL_GetError());
}

static void release_file(void *user, const void *contents, size_t bytes)
{
    (void)user;
    (void)bytes;
    SDL_free((void *)contents);
}

neap_reader folder_reader(folder *scripts)
{
    return (neap_reader){sizeof(neap_reader), scripts, read_file, release_file};
}

bool folder_has_changed(folder *scripts)
{
    bool has_changed = false;
    for (int i = 0; i < scripts->count; i++) {
        has_changed |= take_stamp(&scripts->files[i]);
    }
    return has_changed;
}
