/* Circular lists. An item begins with its link, and a list is a link that is no item. */
#ifndef NPL_LINKS_H
#define NPL_LINKS_H

typedef struct npl_link {
    struct npl_link *next, *previous;
} npl_link;

static inline void npl_link_clear(npl_link *list)
{
    list->next = list->previous = list;
}

static inline void npl_link_insert(npl_link *list, npl_link *item)
{
    *item = (npl_link){list->next, list};
    item->next->previous = item;
    list->next = item;
}

static inline void npl_link_remove(npl_link *item)
{
    item->next->previous = item->previous;
    item->previous->next = item->next;
}

#endif
