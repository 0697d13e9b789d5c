#include "batch.h"

#include "platform.h"

#include <stdlib.h>
#include <string.h>

#define STEM "{stem}"

static bool is_pattern(const char *path)
{
    return strpbrk(path, "*?[") && !strstr(path, STEM) && !path_exists(path);
}

static bool uses_stem(const ports *side)
{
    for (size_t i = 0; i < side->binding_count; i++) {
        if (strstr(side->bindings[i].value, STEM)) {
            return true;
        }
    }
    return false;
}

/* Patterns and {stem} need quotes, between which a shell leaves "~/" alone. */
static char *from_home(const char *path)
{
    const char *home = strncmp(path, "~/", 2) == 0 ? getenv("HOME") : NULL;
    return new_text("%s%s", home ? home : "", home ? path + 1 : path);
}

/* Folders that exist, such as "Photos [2020]", stand for themselves. */
static size_t plain_length(char *path)
{
    size_t plain = 0;
    for (char *end = path; *end && (end = strpbrk(end + 1, path_separators));) {
        char separator = *end;
        *end = '\0';
        plain = path_exists(path) ? (size_t)(end - path) : plain;
        *end = separator;
    }
    return plain;
}

static bool expand(batch *files, const char *pattern, neap_error *error)
{
    char *path = from_home(pattern);
    files->files = match_files(path, plain_length(path), &files->count);
    free(path);
    return files->count > 0 || fail(error, pattern, "no file matches this pattern");
}

static bool make_batch_of_one(batch *files, const ports *inputs, neap_error *error)
{
    for (size_t i = 0; i < inputs->binding_count; i++) {
        if (!strstr(inputs->bindings[i].value, STEM)) {
            *files = (batch){&inputs->bindings[i], allocate_zeros(1, sizeof *files->files), 1};
            files->files[0] = new_text("%s", files->lead->value);
            return true;
        }
    }
    return fail(error, NULL, STEM " stands for the name of an input file, and there is none");
}

bool batch_find(batch *files, const session *self, neap_error *error)
{
    *files = (batch){NULL};
    for (size_t i = 0; i < self->inputs.binding_count; i++) {
        const binding *given = &self->inputs.bindings[i];
        if (!is_pattern(given->value)) {
            continue;
        }
        if (files->lead) {
            return fail(error, NULL,
                        "both '%s' and '%s' are patterns; keep one, and write the other with " STEM
                        ", as in 'masks/" STEM ".png'",
                        files->lead->value, given->value);
        }
        files->lead = given;
    }
    if (files->lead) {
        return expand(files, files->lead->value, error);
    }
    bool needs_stem = uses_stem(&self->inputs) || uses_stem(&self->outputs);
    return !needs_stem || make_batch_of_one(files, &self->inputs, error);
}

void batch_free(batch *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->files[i]);
    }
    free(files->files);
}

bool batch_varies(const batch *files, const binding *given)
{
    return given == files->lead || strstr(given->value, STEM);
}

char *batch_path(const batch *files, size_t index, const binding *given)
{
    if (!batch_varies(files, given)) {
        return new_text("%s", given->value);
    }
    const char *file = files->files[index];
    if (given == files->lead) {
        return new_text("%s", file);
    }
    const char *stem = file_name(file);
    const char *dot = strrchr(stem, '.');
    int length = (int)(dot && dot > stem ? (size_t)(dot - stem) : strlen(stem));

    char *path = from_home(given->value);
    size_t done = 0;
    for (const char *mark; (mark = strstr(path + done, STEM));) {
        int before = (int)(mark - path);
        char *next = new_text("%.*s%.*s%s", before, path, length, stem, mark + strlen(STEM));
        free(path);
        path = next;
        done = (size_t)before + (size_t)length;
    }
    return path;
}
