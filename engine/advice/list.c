#include "advice/list.h"

#include "base/context.h"
#include "base/text.h"
#include "graph/silence.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WARNING_US = 10 };

neap_status neap_advisories_create(neap_context *context, neap_advisories **list, neap_error *error)
{
    if (!context || !list) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a list of advisories needs a context and a place for itself");
    }
    void *memory;
    neap_status status = np_heap_allocate(context->heap, sizeof **list, &memory, error);
    if (status == NEAP_OK) {
        *list = memory;
        **list = (neap_advisories){.region.heap = context->heap};
    }
    return status;
}

const char *np_place_key(np_region *region, const char *code, const neap_site *site)
{
    const char *file = site->file ? site->file : "";
    return np_region_print(region, "%s %d %zu %s%s", code, site->line, strlen(file), file,
                           site->node ? site->node : "");
}

static neap_advisory blank_at(np_region *region, const char *code, const neap_site *site)
{
    return (neap_advisory){.code = code,
                           .node = np_region_text(region, site->node ? site->node : ""),
                           .file = np_region_text(region, site->file ? site->file : ""),
                           .line = site->line};
}

neap_advisory *np_list_place(neap_advisories *list, const char *code, const neap_site *site)
{
    np_region *region = &list->region;
    NP_RESERVE(region, &list->items);
    void **place = np_table_place_text(&list->places, region, np_place_key(region, code, site));
    if (!*place) {
        neap_advisory blank = blank_at(region, code, site);
        *place = np_region_copy(region, &blank, sizeof blank);
        NP_PUSH(region, &list->items, *place);
    }
    return *place;
}

const char *np_time_text(np_region *region, double microseconds)
{
    bool is_long = microseconds >= 1000;
    double number = is_long ? microseconds / 1000 : microseconds;
    int64_t tenths = number < 1e15 ? (int64_t)(number * 10 + 0.5) : INT64_MAX;
    return np_region_print(region, "%" PRId64 ".%d %s", tenths / 10, (int)(tenths % 10),
                           is_long ? "ms" : "us");
}

static void spell_out(np_region *region, neap_advisory *advisory)
{
    bool risks_results = strcmp(advisory->code, neap_advisory_code(NP_CODE_NARROW_TYPE)) == 0;
    advisory->severity = risks_results || advisory->cost_us >= WARNING_US ? "warning" : "info";
    np_text text = {.region = region};
    if (*advisory->file) {
        np_text_print(&text, advisory->line ? "%s:%d: " : "%s: ", advisory->file, advisory->line);
    }
    np_text_print(&text, "%s [%s]", advisory->severity, advisory->code);
    if (*advisory->node) {
        np_text_print(&text, " at '%s'", advisory->node);
    }
    np_text_print(&text, ": %s", advisory->message);
    if (advisory->cost_us >= 0.1) {
        np_text_print(&text, " (about %s per run)", np_time_text(region, advisory->cost_us));
    } else if (advisory->cost_us > 0) {
        np_text_print(&text, " (under 0.1 us per run)");
    }
    np_text_print(&text, "\n  fix: %s", advisory->fix);
    advisory->text = text.chars;
}

static int by_cost(const void *x, const void *y)
{
    const neap_advisory *left = *(neap_advisory *const *)x;
    const neap_advisory *right = *(neap_advisory *const *)y;
    if (left->cost_us != right->cost_us) {
        return left->cost_us > right->cost_us ? -1 : 1;
    }
    return left->line != right->line ? (left->line > right->line) - (left->line < right->line)
                                     : strcmp(left->text, right->text);
}

static void sort(neap_advisories *list)
{
    if (list->items.count) {
        qsort(list->items.items, list->items.count, sizeof(neap_advisory *), by_cost);
    }
}

void np_list_finish(neap_advisories *list)
{
    for (size_t i = 0; i < list->items.count; i++) {
        spell_out(&list->region, list->items.items[i]);
    }
    sort(list);
}

typedef struct addition {
    neap_advisories *list;
    const neap_site *site;
    neap_advisory given;
} addition;

/* The list changes only once nothing can fail. */
static void add(void *argument)
{
    const addition *a = argument;
    np_region *region = &a->list->region;
    const neap_advisory *given = &a->given;
    const char *code = neap_advisory_code(np_code_named(region->trap, given->code));
    if (!given->message || !given->fix || !(given->cost_us >= 0)) {
        np_raise(region->trap, NEAP_ERROR_ARGUMENT,
                 "an advisory needs a message, a fix, and a cost of 0 or more");
    }
    neap_advisory made = blank_at(region, code, a->site);
    made.message = np_region_text(region, given->message);
    made.fix = np_region_text(region, given->fix);
    made.cost_us = given->cost_us;
    made.count = given->count;
    spell_out(region, &made);
    *np_list_place(a->list, code, a->site) = made;
    sort(a->list);
}

neap_status neap_advisories_add(neap_advisories *list, const char *code, const neap_site *site,
                                const char *message, const char *fix, double cost_us,
                                uint64_t count, neap_error *error)
{
    if (!list) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, site, "the list of advisories is NULL");
    }
    addition a = {list,
                  site ? site : &(neap_site){0},
                  {code, .message = message, .fix = fix, .cost_us = cost_us, .count = count}};
    np_trap trap = {.error = error};
    list->region.trap = &trap;
    neap_status status = np_protect(&trap, add, &a);
    list->region.trap = NULL;
    return status;
}

const neap_advisory *neap_advisories_at(const neap_advisories *list, size_t index)
{
    return list && index < list->items.count ? list->items.items[index] : NULL;
}

void neap_advisories_release(neap_advisories *list)
{
    if (list) {
        np_region_free(&list->region);
        neap_free(list);
    }
}
