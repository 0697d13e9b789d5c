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

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return np_hash(seed, text ? text : "", text ? strlen(text) : 0);
}

static uint64_t hash_place(uint64_t seed, const neap_site *site)
{
    return hash_text(hash_text(np_stir(seed) + (uint64_t)site->line, site->file), site->node);
}

static uint64_t key_of(const np_silence *silence)
{
    return silence->is_exact ? hash_place(silence->code, &silence->site)
                             : hash_text(silence->code, silence->site.node);
}

/* A position outlives a silence that was taken back. */
static bool has_key(const np_silence_list *silences, uint64_t key)
{
    const size_t *at = np_table_get(&silences->positions, &key, sizeof key);
    return at && *at < silences->count && key_of(&silences->items[*at]) == key;
}

void np_silence_push(np_silence_list *silences, np_region *region, np_silence silence)
{
    const uint64_t key = key_of(&silence);
    if (!has_key(silences, key)) {
        size_t *at = np_region_copy(region, &silences->count, sizeof *at);
        *np_table_place(&silences->positions, region, &key, sizeof key) = at;
        NP_PUSH(region, silences, silence);
        silences->codes |= 1U << silence.code;
    }
}

void np_silences_take_back(np_silence_list *silences, size_t count, size_t node_count)
{
    silences->count = count;
    if (silences->names.nodes > node_count) {
        memset(&silences->names, 0, sizeof silences->names);
    }
}

/* The nodes of a called graph are named "CALL/NODE", and go by "CALL" too. This gives the length of
 * the next such name after one of `length`, or 0. */
static size_t longer_name(const char *node, size_t length)
{
    return node && node[length] ? length + 1 + strcspn(node + length + 1, "/") : 0;
}

bool np_is_silenced(const np_silence_list *silences, np_code code, const neap_site *site)
{
    if (!(silences->codes >> code & 1)) {
        return false;
    }
    bool found =
        has_key(silences, hash_text(code, NULL)) || has_key(silences, hash_place(code, site));
    for (size_t length = 0; !found && (length = longer_name(site->node, length));) {
        found = has_key(silences, np_hash(code, site->node, length));
    }
    return found;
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

static const np_node unlabelled = {0};

static void learn_name(np_table *names, np_region *region, const char *name)
{
    for (size_t length = 0; (length = longer_name(name, length));) {
        void **place = np_table_place(names, region, name, length);
        *place = *place ? *place : (void *)&unlabelled;
    }
}

/* Catches up with what the graph has gained. */
static void learn_names(np_silence_list *silences, np_region *region, const np_named_places *places)
{
    np_table *table = &silences->names.table;
    while (silences->names.nodes < places->node_count) {
        learn_name(table, region, name_at(places, silences->names.nodes));
        silences->names.nodes++;
    }
    for (size_t *i = &silences->names.outputs; *i < places->output_count; ++*i) {
        learn_name(table, region, places->outputs[*i]->site.node);
    }
    for (size_t *i = &silences->names.labels; *i < places->label_count; ++*i) {
        const np_label *label = &places->labels[*i];
        if (label->value->node->graph) {
            learn_name(table, region, label->name);
            *np_table_place_text(table, region, label->name) = (void *)label->value->node;
        }
    }
}

static _Noreturn void fail_name(np_trap *trap, const np_named_places *places, const char *name)
{
    enum { MOST_COMPARED = 4096 };
    size_t count = places->node_count + places->output_count + places->label_count;
    np_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < count && i < MOST_COMPARED; i++) {
        np_suggest(&suggestion, name_at(places, i));
    }
    np_raise(trap, NEAP_ERROR_NAME, "there is no node named '%.200s' to silence%s", name,
             suggestion.text);
}

void np_silence_add(np_silence_list *silences, np_region *region, const np_named_places *places,
                    const char *code, const char *node)
{
    np_silence silence = {np_code_named(region->trap, code), .site.node = node};
    const np_node *labelled = &unlabelled;
    if (node) {
        learn_names(silences, region, places);
        labelled = np_table_get_text(&silences->names.table, node);
    }
    if (!labelled) {
        fail_name(region->trap, places, node);
    }
    if (np_is_silenced(silences, silence.code, &silence.site)) {
        return;
    }
    silence.site.node = np_region_text(region, node);
    np_silence_push(silences, region, silence);
    /* A value may have several labels, and np_labelled_site() gives only the latest. */
    if (labelled != &unlabelled) {
        neap_site site = labelled->origin.site;
        site.file = np_region_text(region, site.file);
        site.node = np_region_text(region, site.node);
        np_silence_push(silences, region, (np_silence){silence.code, true, site});
    }
}

/* Without a line, only its address tells a site from others. */
static uint64_t label_key(const neap_site *site)
{
    return site->line ? hash_place((uint64_t)site->column, site) : (uintptr_t)site;
}

np_table np_index_labels(const np_label *labels, size_t count, np_region *region)
{
    np_table table = {0};
    for (size_t i = 0; i < count; i++) {
        const np_node *node = labels[i].value->node;
        if (node->graph && !node->name) {
            const uint64_t key = label_key(&node->origin.site);
            *np_table_place(&table, region, &key, sizeof key) = (void *)labels[i].name;
        }
    }
    return table;
}

neap_site np_labelled_site(const np_table *labels, const neap_site *site)
{
    const uint64_t key = label_key(site);
    const char *label = np_table_get(labels, &key, sizeof key);
    return (neap_site){site->file, site->line, site->column, label ? label : site->node};
}

void np_silence_inherit(neap_graph *graph, const neap_graph *other, const np_table *labels,
                        const neap_site *original, const neap_site *copy)
{
    if (other->silences.count == 0) {
        return;
    }
    const neap_site labelled = np_labelled_site(labels, original);
    for (np_code code = 0; code < NP_CODE_COUNT; code++) {
        if (np_is_silenced(&other->silences, code, original) ||
            np_is_silenced(&other->silences, code, &labelled)) {
            np_silence_push(&graph->silences, &graph->region,
                            (np_silence){code, true, np_graph_keep_site(graph, copy)});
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
    np_silence_push(&graph->silences, &graph->region, silence);
}

neap_status neap_graph_silence_value(neap_graph *graph, const char *code, const neap_value *value,
                                     const neap_site *site, neap_error *error)
{
    return np_graph_edit(graph, site, silence_value, &(silence_edit){graph, code, NULL, value},
                         error);
}
