/* Windows has no glob(), and its own patterns know no [a-z] and also match short names. */
#include "wide.h"

#include <stdlib.h>
#include <string.h>

typedef struct matches {
    char **paths;
    size_t count, capacity;
} matches;

/* Returns what follows the pattern's first item, or NULL if that does not match the letter. */
static const wchar_t *match_letter(const wchar_t *pattern, wchar_t letter)
{
    const bool negates = *pattern == L'[' && (pattern[1] == L'!' || pattern[1] == L'^');
    const wchar_t *item = pattern + 1 + negates;
    const wchar_t *end = *pattern == L'[' && *item ? wcschr(item + 1, L']') : NULL;
    if (!end) {
        return *pattern == L'?' || *pattern == letter ? pattern + 1 : NULL;
    }
    bool is_listed = false;
    while (item < end) {
        const wchar_t *last = item[1] == L'-' && item + 2 < end ? item + 2 : item;
        is_listed |= letter >= *item && letter <= *last;
        item = last + 1;
    }
    return is_listed != negates ? end + 1 : NULL;
}

/* On a mismatch, only the latest star needs to take one more letter. */
static bool matches_name(const wchar_t *pattern, const wchar_t *name)
{
    const wchar_t *after_star = NULL;
    const wchar_t *after_taken = NULL;
    while (*name) {
        if (*pattern == L'*') {
            after_star = ++pattern;
            after_taken = name;
        } else if (!(pattern = match_letter(pattern, *name++))) {
            if (!after_star) {
                return false;
            }
            pattern = after_star;
            name = ++after_taken;
        }
    }
    return pattern[wcsspn(pattern, L"*")] == L'\0';
}

static void add(matches *found, const char *path)
{
    if (found->count == found->capacity) {
        found->capacity *= 2;
        char **larger = allocate_zeros(found->capacity, sizeof *larger);
        memcpy(larger, found->paths, found->count * sizeof *larger);
        free(found->paths);
        found->paths = larger;
    }
    found->paths[found->count++] = new_text("%s", path);
}

static void expand(matches *found, const char *start, const char *rest);

/* As on other systems, a name that begins with a dot must be asked for. */
static void expand_part(matches *found, const char *folder, const char *part, const char *rest)
{
    char *every = new_text("%s*", folder);
    wchar_t *query = widen_path(every);
    wchar_t *pattern = CharUpperW(widen(part));
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(query, &entry);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &entry)) {
        char *name = narrow(entry.cFileName);
        if ((name[0] != '.' || part[0] == '.') &&
            matches_name(pattern, CharUpperW(entry.cFileName))) {
            char *path = new_text("%s%s", folder, name);
            expand(found, path, rest);
            free(path);
        }
        free(name);
    }
    if (search != INVALID_HANDLE_VALUE) {
        FindClose(search);
    }
    free(pattern);
    free(query);
    free(every);
}

/* `start` is a path, and `rest` the pattern that goes on from it. */
static void expand(matches *found, const char *start, const char *rest)
{
    size_t plain = strcspn(rest, "*?[");
    while (rest[plain] && plain > root_length(rest) && !strchr(path_separators, rest[plain - 1])) {
        plain--;
    }
    char *path = new_text("%s%.*s", start, (int)plain, rest);
    rest += plain;
    if (*rest) {
        char *part = new_text("%.*s", (int)strcspn(rest, path_separators), rest);
        expand_part(found, path, part, rest + strlen(part));
        free(part);
    } else if (inspect_path(path).is_regular) {
        add(found, path);
    }
    free(path);
}

static int by_bytes(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

char **match_files(const char *pattern, size_t plain, size_t *count)
{
    matches found = {allocate_zeros(1, sizeof *found.paths), .capacity = 1};
    char *start = new_text("%.*s", (int)plain, pattern);
    expand(&found, start, pattern + plain);
    free(start);
    qsort(found.paths, found.count, sizeof *found.paths, by_bytes);
    *count = found.count;
    return found.paths;
}
