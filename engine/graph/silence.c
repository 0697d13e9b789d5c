#include "graph/silence.h"

#include "base/error.h"
#include "graph/nodes.h"
#include <neap/advisory.h>

#include <string.h>

const char *neap_advisory_code(size_t index)
{
#define NP_NAME(code, name) #name,
    static const char *const names[] = {NP_ADVISORY_CODES(NP_NAME)};
#undef NP_NAME
    return index < NP_CODE_COUNT ? names[index] : NULL;
}

np_code np_code_named(np_trap *trap, const char *name)
{
    if (!name) {
        np_raise(trap, NEAP_ERROR_ARGUMENT, "the advisory's code is missing");
    }
    np_suggestion suggestion = {.word = name};
    char known[256];
    np_text listed = np_text_over(known, sizeof known);
    for (np_code code = 0; code < NP_CODE_COUNT; code++) {
        if (np_same_word(name, neap_advisory_code(code))) {
            return code;
        }
        np_suggest(&suggestion, neap_advisory_code(code));
        np_text_print(&listed, "%s%s", code ? ", " : "; the codes are ", neap_advisory_code(code));
    }
    np_raise(trap, NEAP_ERROR_NAME, "there is no advisory '%.200s'%s", name,
             *suggestion.text ? suggestion.text : known);
}

/* The nodes of a called graph are named "CALL/NODE". */
static bool goes_by(const char *node, const char *name)
{
    size_t length = strlen(name);
    return node && strncmp(node, name, length) == 0 && (!node[length] || node[length] == '/');
}

static bool same_text(const char *x, const char *y)
{
    return strcmp(x ? x : "", y ? y : "") == 0;
}

bool np_same_place(const neap_site *x, const neap_site *y)
{
    return x->line == y->line && same_text(x->node, y->node) && same_text(x->file, y->file);
}

static bool covers(const np_silence *silence, const neap_site *site)
{
    const neap_site *own = &silence->site;
    return silence->is_exact ? np_same_place(own, site)
                             : !own->node || goes_by(site->node, own->node);
}

bool np_is_silenced(const np_silence_list *silences, np_code code, const neap_site *site)
{
    for (size_t i = 0; i < silences->count; i++) {
        if (silences->items[i].code == code && covers(&silences->items[i], site)) {
            return true;
        }
    }
    return false;
}

static const char *name_at(const np_named_places *places, size_t index)
{
    if (index < places->node_count) {
        return places->nodes[index]->origin.site.node;
    }
    index -= places->node_count;
    if (index < places->output_count) {
        return places->outputs[index]->site.node;
    }
    const np_label *label = &places->labels[index - places->output_count];
    return label->value->node->graph ? label->name : NULL;
}

static void check_name(np_trap *trap, const np_named_places *places, const char *name)
{
    size_t count = places->node_count + places->output_count + places->label_count;
    for (size_t i = 0; i < count; i++) {
        if (goes_by(name_at(places, i), name)) {
            return;
        }
    }
    np_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < count; i++) {
        if (name_at(places, i)) {
            np_suggest(&suggestion, name_at(places, i));
        }
    }
    np_raise(trap, NEAP_ERROR_NAME, "there is no node named '%.200s' to silence%s", name,
             suggestion.text);
}

/* A value may have several labels, and np_labelled_site() gives only the latest. */
static void silence_labelled(np_silence_list *silences, np_region *region,
                             const np_named_places *places, np_code code, const char *name)
{
    for (size_t i = places->label_count; i-- > 0;) {
        const np_node *node = places->labels[i].value->node;
        if (node->graph && strcmp(places->labels[i].name, name) == 0) {
            neap_site site = node->origin.site;
            site.file = np_region_text(region, site.file);
            site.node = np_region_text(region, site.node);
            NP_PUSH(region, silences, (np_silence){code, true, site});
            return;
        }
    }
}

void np_silence_add(np_silence_list *silences, np_region *region, const np_named_places *places,
                    const char *code, const char *node)
{
    np_silence silence = {np_code_named(region->trap, code), .site.node = node};
    if (node) {
        check_name(region->trap, places, node);
    }
    if (!np_is_silenced(silences, silence.code, &silence.site)) {
        silence.site.node = np_region_text(region, node);
        NP_PUSH(region, silences, silence);
        if (node) {
            silence_labelled(silences, region, places, silence.code, node);
        }
    }
}

neap_site np_labelled_site(const np_label *labels, size_t count, const neap_site *site)
{
    neap_site labelled = *site;
    for (size_t i = 0; i < count; i++) {
        const np_node *node = labels[i].value->node;
        if (node->graph && !node->name && node->origin.site.column == site->column &&
            (&node->origin.site == site ||
             (site->line && np_same_place(&node->origin.site, site)))) {
            labelled.node = labels[i].name;
        }
    }
    return labelled;
}

void np_silence_inherit(neap_graph *graph, const neap_graph *other, const neap_site *original,
                        const neap_site *copy)
{
    for (size_t i = 0; i < other->silences.count; i++) {
        const np_silence *silence = &other->silences.items[i];
        neap_site labelled = np_labelled_site(other->labels.items, other->labels.count, original);
        if (covers(silence, original) || covers(silence, &labelled)) {
            np_silence kept = {silence->code, true, np_graph_keep_site(graph, copy)};
            NP_PUSH(&graph->region, &graph->silences, kept);
        }
    }
}

typedef struct silence_edit {
    neap_graph *graph;
    const char *code, *node;
    const neap_value *value;
} silence_edit;

static void silence_name(void *argument)
{
    const silence_edit *edit = argument;
    neap_graph *graph = edit->graph;
    const np_port_list *outputs = &graph->ports[NEAP_OUTPUTS];
    np_named_places places = {graph->nodes.items, graph->nodes.count,  outputs->items,
                              outputs->count,     graph->labels.items, graph->labels.count};
    np_silence_add(&graph->silences, &graph->region, &places, edit->code, edit->node);
}

neap_status neap_graph_silence(neap_graph *graph, const char *code, const char *node,
                               const neap_site *site, neap_error *error)
{
    return np_graph_edit(graph, site, silence_name, &(silence_edit){graph, code, node}, error);
}

static void silence_value(void *argument)
{
    const silence_edit *edit = argument;
    neap_graph *graph = edit->graph;
    np_graph_check_value(graph, edit->value);
    np_silence silence = {np_code_named(&graph->trap, edit->code), true,
                          edit->value->node->origin.site};
    NP_PUSH(&graph->region, &graph->silences, silence);
}

neap_status neap_graph_silence_value(neap_graph *graph, const char *code, const neap_value *value,
                                     const neap_site *site, neap_error *error)
{
    return np_graph_edit(graph, site, silence_value, &(silence_edit){graph, code, NULL, value},
                         error);
}
