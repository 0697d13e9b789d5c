/* Things by name, in any letter case. A name, once added, stays. Any thread may use it. */
#ifndef NP_BASE_CATALOGUE_H
#define NP_BASE_CATALOGUE_H

#include "base/region.h"

#define NP_MOST_NAME_BYTES 64

typedef struct np_catalogue np_catalogue;

/* It shows the entries of `parent` too, which may be NULL and must outlive it. */
neap_status np_catalogue_create(np_heap *heap, np_catalogue *parent, np_catalogue **catalogue,
                                neap_error *error);
void np_catalogue_destroy(np_catalogue *catalogue);

typedef struct np_catalogue_entry {
    const char *name; /* of at most NP_MOST_NAME_BYTES */
    void *thing;
    void (*destroy)(void *thing); /* called with the catalogue's end, once adding has succeeded */
} np_catalogue_entry;

/* A name that is taken gives NEAP_ERROR_NAME, and leaves `error` alone, unless it `replaces`. */
neap_status np_catalogue_add(np_catalogue *catalogue, np_catalogue_entry entry, bool replaces,
                             neap_error *error);

/* Destroys each thing that another has replaced, if `lets_go` agrees. Nothing may be added
 * meanwhile. */
void np_catalogue_prune(np_catalogue *catalogue, bool (*lets_go)(void *thing));

/* Both give NULL if there is none. Names keep the order in which they were first added. */
void *np_catalogue_find(np_catalogue *catalogue, const char *name);
void *np_catalogue_at(np_catalogue *catalogue, size_t index);

#endif
