#include "advice/adviser.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct neap_advisories {
    np_region region; /* holds the list itself */
    NP_LIST(neap_advisory *) items;
};

void np_advisory_add(np_adviser *adviser, const neap_site *site, neap_advisory advisory)
{
    np_region *region = adviser->region;
    advisory.file = np_region_text(region, site->file ? site->file : "");
    advisory.node = np_region_text(region, site->node ? site->node : "");
    advisory.line = site->line;
    const char *key = np_region_print(region, "%s\n%d\n%s\n%s", advisory.file, advisory.line,
                                      advisory.node, advisory.message);
    void **place = np_table_place_text(&adviser->places, region, key);
    if (*place) {
        ((neap_advisory *)*place)->cost_us += advisory.cost_us;
        return;
    }
    *place = np_region_copy(region, &advisory, sizeof advisory);
    NP_PUSH(region, &adviser->list->items, *place);
}

static void finish(np_region *region, neap_advisory *advisory)
{
    enum { WARNING_US = 10 };
    advisory->severity = advisory->cost_us >= WARNING_US ? "warning" : "info";
    np_text text = {.region = region};
    if (*advisory->file) {
        np_text_print(&text, advisory->line ? "%s:%d: " : "%s: ", advisory->file, advisory->line);
    }
    np_text_print(&text, "%s [%s]", advisory->severity, advisory->code);
    if (*advisory->node) {
        np_text_print(&text, " at '%s'", advisory->node);
    }
    int64_t tenths = advisory->cost_us < 1e15 ? (int64_t)(advisory->cost_us * 10 + 0.5) : INT64_MAX;
    np_text_print(&text, ": %s (about %" PRId64 ".%d us per run)\n  fix: %s", advisory->message,
                  tenths / 10, (int)(tenths % 10), advisory->fix);
    advisory->text = text.chars;
}

static int by_cost(const void *x, const void *y)
{
    const neap_advisory *left = *(neap_advisory *const *)x;
    const neap_advisory *right = *(neap_advisory *const *)y;
    if (left->cost_us != right->cost_us) {
        return left->cost_us > right->cost_us ? -1 : 1;
    }
    return strcmp(left->text, right->text);
}

typedef struct gathering {
    np_adviser adviser;
    np_region first; /* until the list has a home for its region */
} gathering;

static void gather(void *argument)
{
    gathering *g = argument;
    neap_advisories *list = g->adviser.list = NP_NEW(&g->first, neap_advisories, 1);
    list->region = g->first;
    g->adviser.region = &list->region;
    np_apply_rules(&g->adviser);
    for (size_t i = 0; i < list->items.count; i++) {
        finish(&list->region, list->items.items[i]);
    }
    if (list->items.count) {
        qsort(list->items.items, list->items.count, sizeof(neap_advisory *), by_cost);
    }
}

neap_status np_advise(const np_recipe *recipe, const np_facts *facts, const np_plan *plan,
                      neap_advisories **list, neap_error *error)
{
    np_trap trap = {.error = error};
    gathering g = {{recipe, facts, plan}, {.heap = recipe->context->heap, .trap = &trap}};
    neap_status status = np_protect(&trap, gather, &g);
    if (status != NEAP_OK) {
        neap_advisories_release(g.adviser.list);
        return status;
    }
    *list = g.adviser.list;
    (*list)->region.trap = NULL;
    return NEAP_OK;
}

const neap_advisory *neap_advisories_at(const neap_advisories *list, size_t index)
{
    return index < list->items.count ? list->items.items[index] : NULL;
}

void neap_advisories_release(neap_advisories *list)
{
    if (list) {
        np_region region = list->region;
        np_region_free(&region);
    }
}
