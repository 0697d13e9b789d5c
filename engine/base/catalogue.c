#include "base/catalogue.h"

#include "base/table.h"
#include "base/text.h"
#include <pthread.h>
#include <string.h>

struct np_catalogue {
    np_catalogue *parent;
    pthread_mutex_t lock; /* guards the rest */
    np_region region;
    np_table things;             /* by their names in lower case */
    NP_LIST(const char *) names; /* those that the parent lacks */
    NP_LIST(np_catalogue_entry) entries;
};

typedef struct key {
    char text[NP_MOST_NAME_BYTES + 2]; /* a name that is cut off stays too long to match */
} key;

static key key_of(const char *name)
{
    key made = {{0}};
    for (size_t i = 0; name[i] && i + 1 < sizeof made.text; i++) {
        made.text[i] = (char)np_lower(name[i]);
    }
    return made;
}

neap_status np_catalogue_create(np_heap *heap, np_catalogue *parent, np_catalogue **catalogue,
                                neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(heap, sizeof **catalogue, &memory, error);
    np_catalogue *made = *catalogue = memory;
    if (status == NEAP_OK) {
        *made = (np_catalogue){parent, .region = {.heap = heap}};
        pthread_mutex_init(&made->lock, NULL);
    }
    return status;
}

void np_catalogue_destroy(np_catalogue *catalogue)
{
    if (!catalogue) {
        return;
    }
    for (size_t i = catalogue->entries.count; i-- > 0;) {
        catalogue->entries.items[i].destroy(catalogue->entries.items[i].thing);
    }
    np_region_free(&catalogue->region);
    pthread_mutex_destroy(&catalogue->lock);
    neap_free(catalogue);
}

typedef struct addition {
    np_catalogue *to;
    np_catalogue_entry entry;
    key key;
    bool is_new;
} addition;

static void add(void *argument)
{
    addition *a = argument;
    np_catalogue *to = a->to;
    NP_RESERVE(&to->region, &to->names);
    NP_RESERVE(&to->region, &to->entries);
    const char *name = a->is_new ? np_region_text(&to->region, a->entry.name) : NULL;
    *np_table_place_text(&to->things, &to->region, a->key.text) = a->entry.thing;
    NP_PUSH(&to->region, &to->entries, a->entry);
    if (name) {
        NP_PUSH(&to->region, &to->names, name);
    }
}

neap_status np_catalogue_add(np_catalogue *catalogue, np_catalogue_entry entry, bool replaces,
                             neap_error *error)
{
    addition a = {catalogue, entry, key_of(entry.name)};
    bool is_inherited = np_catalogue_find(catalogue->parent, entry.name) != NULL;
    np_trap trap = {.error = error};
    pthread_mutex_lock(&catalogue->lock);
    a.is_new = !is_inherited && !np_table_get_text(&catalogue->things, a.key.text);
    catalogue->region.trap = &trap;
    neap_status status = a.is_new || replaces ? np_protect(&trap, add, &a) : NEAP_ERROR_NAME;
    catalogue->region.trap = NULL;
    pthread_mutex_unlock(&catalogue->lock);
    return status;
}

void *np_catalogue_find(np_catalogue *catalogue, const char *name)
{
    const key wanted = key_of(name);
    void *thing = NULL;
    for (; catalogue && !thing; catalogue = catalogue->parent) {
        pthread_mutex_lock(&catalogue->lock);
        thing = np_table_get_text(&catalogue->things, wanted.text);
        pthread_mutex_unlock(&catalogue->lock);
    }
    return thing;
}

void np_catalogue_prune(np_catalogue *catalogue, bool (*lets_go)(void *thing))
{
    size_t kept = 0;
    for (size_t i = 0; i < catalogue->entries.count; i++) {
        np_catalogue_entry entry = catalogue->entries.items[i];
        if (np_catalogue_find(catalogue, entry.name) != entry.thing && lets_go(entry.thing)) {
            entry.destroy(entry.thing);
        } else {
            catalogue->entries.items[kept++] = entry;
        }
    }
    catalogue->entries.count = kept;
}

/* Counts `index` down past the names of the catalogue and its parents. */
static const char *name_at(np_catalogue *catalogue, size_t *index)
{
    const char *name = catalogue->parent ? name_at(catalogue->parent, index) : NULL;
    if (!name) {
        pthread_mutex_lock(&catalogue->lock);
        name = *index < catalogue->names.count ? catalogue->names.items[*index] : NULL;
        *index -= catalogue->names.count;
        pthread_mutex_unlock(&catalogue->lock);
    }
    return name;
}

void *np_catalogue_at(np_catalogue *catalogue, size_t index)
{
    const char *name = name_at(catalogue, &index);
    return name ? np_catalogue_find(catalogue, name) : NULL;
}
