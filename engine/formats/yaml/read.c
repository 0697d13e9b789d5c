/* The first pass over a file: its top-level keys, its names and its expressions. */
#include "formats/yaml/declarations.h"
#include "formats/yaml/fields.h"
#include "formats/yaml/terms.h"

#include <string.h>

enum {
    NEAP,
    NAME,
    DESCRIPTION,
    INPUTS,
    PARAMS,
    CONSTANTS,
    STATE,
    GRAPHS,
    NODES,
    OUTPUTS,
    SILENCE,
    COUNT
};

static const char *const keys[] = {"neap",   "name",      "description", "inputs",
                                   "params", "constants", "state",       "graphs",
                                   "nodes",  "outputs",   "silence",     NULL};

static void check_version(np_yaml_file *file, const np_yaml *version)
{
    if (np_yaml_is_null(version)) {
        return;
    }
    neap_arg number = np_yaml_number(file, version);
    if (number.kind == NEAP_ARG_INT ? number.as.integer != 1 : number.as.number != 1) {
        np_yaml_fail(file, version->start.place, NEAP_ERROR_UNSUPPORTED,
                     "the file is in format version %.80s, but Neap " NEAP_VERSION
                     " reads version 1",
                     version->as.text);
    }
}

static const char *optional_text(np_yaml_file *file, const np_yaml *text)
{
    return np_yaml_is_null(text) ? NULL : np_yaml_text(file, text, "text");
}

/* The number of pairs in a section that maps names to definitions. */
static size_t section_size(np_yaml_file *file, const np_yaml *section)
{
    if (np_yaml_is_null(section)) {
        return 0;
    }
    if (section->kind != NP_YAML_MAPPING) {
        np_yaml_unexpected(file, section, "lines of 'NAME: definition'");
    }
    return section->count;
}

static void declare_section(np_yaml_file *file, const np_yaml *section, np_yaml_role role)
{
    if (role < NP_ROLE_OUTPUT) {
        np_table_reserve(&file->names, file->region, section_size(file, section));
    }
    for (size_t i = 0; i < section_size(file, section); i++) {
        const np_yaml_pair *pair = &section->as.pairs[i];
        np_yaml_declare(file, pair->key->as.text, role, pair->key->start.place, pair->value);
    }
}

static void declare_outputs(np_yaml_file *file, const np_yaml *outputs)
{
    if (outputs->kind == NP_YAML_MAPPING) {
        declare_section(file, outputs, NP_ROLE_OUTPUT);
        return;
    }
    bool is_list = outputs->kind == NP_YAML_LIST;
    for (size_t i = 0; i < (is_list ? outputs->count : 1); i++) {
        const np_yaml *item = is_list ? outputs->as.items[i] : outputs;
        if (item->kind == NP_YAML_MAPPING) {
            declare_section(file, item, NP_ROLE_OUTPUT);
        } else {
            np_yaml_declare(file, np_yaml_text(file, item, "the name of a node"), NP_ROLE_OUTPUT,
                            item->start.place, item);
        }
    }
}

typedef struct inclusion {
    np_yaml_file *file;
    const np_yaml *source;
    np_yaml_file *included;
} inclusion;

static void include(void *argument)
{
    inclusion *graph = argument;
    np_yaml_place place = graph->source->start.place;
    graph->included =
        graph->source->kind == NP_YAML_MAPPING
            ? np_yaml_include_inline(graph->file, place, graph->source)
            : np_yaml_include(graph->file, place,
                              np_yaml_text(graph->file, graph->source, "a path or a graph"));
}

static void include_graphs(np_yaml_file *file, const np_yaml *section)
{
    np_yaml_file *missing = NP_NEW(file->region, np_yaml_file, 1);
    missing->is_built = missing->is_broken = true;
    for (size_t i = 0; i < section_size(file, section); i++) {
        const np_yaml_pair *pair = &section->as.pairs[i];
        inclusion graph = {file, pair->value, missing};
        np_yaml_attempt(file, pair->value->start.place, include, &graph);
        *np_table_place_text(&file->graphs, file->region, pair->key->as.text) = graph.included;
        NP_PUSH(file->region, &file->uses, (np_yaml_use){pair->key->as.text, graph.included});
    }
}

/* They are built all the same, so together they have the limit of one graph. */
static void count_idle_graphs(np_yaml_file *file, const np_yaml *section)
{
    for (size_t i = 0; i < file->uses.count; i++) {
        np_yaml_file *used = file->uses.items[i].file;
        size_t added = used->is_counted ? 0 : used->size;
        np_yaml_check_nodes(file, section->as.pairs[i].key->start.place, file->load->idle_nodes,
                            added);
        file->load->idle_nodes += added;
        used->is_counted = true;
    }
}

static void read_entry(void *argument)
{
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    if (entry->role == NP_ROLE_INPUT) {
        np_yaml_read_input(entry);
    } else if (entry->role == NP_ROLE_PARAM) {
        np_yaml_read_param(entry);
    } else if (entry->role == NP_ROLE_STATE) {
        np_yaml_read_state(entry);
    } else if (entry->role == NP_ROLE_CONSTANT || np_yaml_is_constant(entry->definition)) {
        np_yaml_read_constant(entry);
    } else {
        entry->first_term = file->terms.count;
        (entry->role >= NP_ROLE_OUTPUT ? np_yaml_parse_output
                                       : np_yaml_parse_node)(file, entry->definition);
        entry->end_term = file->terms.count;
        entry->state = NP_ENTRY_PARSED;
    }
}

static void read_entries(np_yaml_file *file, size_t first)
{
    for (size_t i = first; i < file->entries.count; i++) {
        np_yaml_entry *entry = file->entries.items[i];
        file->node = entry->role == NP_ROLE_OUTPUT ? NULL : entry->name;
        size_t size = file->size;
        if (entry->definition && !np_yaml_attempt(file, entry->place, read_entry, entry)) {
            entry->state = NP_ENTRY_BROKEN;
        }
        /* A call copies a name too, even one without an operation. */
        if (entry->role < NP_ROLE_OUTPUT && file->size == size) {
            np_yaml_check_nodes(file, entry->place, file->size++, 1);
        }
    }
    file->node = NULL;
}

void np_yaml_read_graph(np_yaml_file *file, const np_yaml *root)
{
    if (root->kind != NP_YAML_MAPPING) {
        np_yaml_unexpected(file, root, "a graph, with the keys 'inputs', 'nodes' and 'outputs'");
    }
    check_version(file, np_yaml_field(root, keys[NEAP]));
    const np_yaml *fields[COUNT];
    np_yaml_fields(file, root, keys, fields);
    np_yaml_check(file, root->start.place,
                  np_graph_set_title(file->graph, optional_text(file, fields[NAME]),
                                     optional_text(file, fields[DESCRIPTION]), &file->load->error));
    declare_section(file, fields[INPUTS], NP_ROLE_INPUT);
    read_entries(file, 0); /* which declares the dimensions */
    size_t first_unread = file->entries.count;
    declare_section(file, fields[PARAMS], NP_ROLE_PARAM);
    declare_section(file, fields[CONSTANTS], NP_ROLE_CONSTANT);
    declare_section(file, fields[STATE], NP_ROLE_STATE);
    declare_section(file, fields[NODES], NP_ROLE_NODE);
    if (fields[OUTPUTS]) {
        declare_outputs(file, fields[OUTPUTS]);
    }
    file->silence = fields[SILENCE];
    include_graphs(file, fields[GRAPHS]);
    read_entries(file, first_unread);
    count_idle_graphs(file, fields[GRAPHS]);
    if (!fields[OUTPUTS] && !fields[STATE]) {
        np_yaml_cursor end = root->start;
        const bool is_inline = file->user && file->user->source == file->source;
        if (!is_inline) {
            np_yaml_seek(&end, (np_yaml_place){INT32_MAX, 1});
        }
        np_yaml_report(file, end.place, NEAP_ERROR_ARGUMENT,
                       "the graph has no 'outputs'; list them as in 'outputs: [NAME]'");
    }
}

void np_yaml_read(np_yaml_file *file, const void *text, size_t bytes)
{
    const np_yaml *root = np_yaml_document(file, text, bytes);
    if (!root) {
        np_yaml_fail(file, (np_yaml_place){1, 1}, NEAP_ERROR_SYNTAX,
                     "the file is empty; a graph has 'inputs', 'nodes' and 'outputs'");
    }
    np_yaml_read_graph(file, root);
}
