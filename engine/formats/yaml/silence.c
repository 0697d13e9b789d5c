/* The key `silence`, read and written: a code, a mapping from codes to nodes, or a list of those.
 */
#include "graph/silence.h"

#include "formats/yaml/fields.h"
#include "formats/yaml/spelling.h"
#include "formats/yaml/writer.h"
#include <neap/advisory.h>
#include <string.h>

typedef struct request {
    np_yaml_file *file;
    const np_yaml *code;
    const np_yaml *node; /* NULL for all */
} request;

static void carry_out(void *argument)
{
    const request *r = argument;
    np_yaml_file *file = r->file;
    const char *code = np_yaml_text(file, r->code, "an advisory's code");
    const char *node = r->node ? np_yaml_text(file, r->node, "the name of a node") : NULL;
    np_yaml_place place = (r->node ? r->node : r->code)->start.place;
    neap_site site = np_yaml_site(file, place);
    np_yaml_check(file, place,
                  neap_graph_silence(file->graph, code, node, &site, &file->load->error));
}

static void silence_nodes(np_yaml_file *file, const np_yaml *code, const np_yaml *nodes)
{
    bool is_list = nodes && nodes->kind == NP_YAML_LIST;
    for (size_t i = 0; i < (is_list ? nodes->count : 1); i++) {
        const np_yaml *node = is_list ? nodes->as.items[i] : np_yaml_is_null(nodes) ? NULL : nodes;
        np_yaml_attempt(file, code->start.place, carry_out, &(request){file, code, node});
    }
}

void np_yaml_silence(np_yaml_file *file)
{
    const np_yaml *all = file->silence;
    if (np_yaml_is_null(all)) {
        return;
    }
    bool is_list = all->kind == NP_YAML_LIST;
    for (size_t i = 0; i < (is_list ? all->count : 1); i++) {
        const np_yaml *item = is_list ? all->as.items[i] : all;
        if (item->kind != NP_YAML_MAPPING) {
            silence_nodes(file, item, NULL);
        }
        for (size_t k = 0; item->kind == NP_YAML_MAPPING && k < item->count; k++) {
            silence_nodes(file, item->as.pairs[k].key, item->as.pairs[k].value);
        }
    }
}

typedef struct listing {
    np_yaml_writer *writer;
    np_code code;
    np_text names;
    np_table listed;
} listing;

static void list_if_silenced(listing *l, const neap_site *site, const char *name)
{
    if (!np_is_silenced(&l->writer->graph->silences, l->code, site)) {
        return;
    }
    void **is_listed = np_table_place_text(&l->listed, l->writer->region, name);
    if (!*is_listed) {
        *is_listed = l;
        np_text_print(&l->names, "%s", l->names.chars ? ", " : "");
        np_spell_scalar(&l->names, name, true);
    }
}

/* NULL if there are none. Saving renames nodes, so each is listed by its new name. */
static const char *silenced_names(np_yaml_writer *w, np_code code)
{
    listing l = {w, code, {.region = w->region}};
    for (size_t i = 0; i < w->graph->nodes.count; i++) {
        const np_node *node = w->graph->nodes.items[i];
        if (node->kind != NP_NODE_DIMENSION) {
            list_if_silenced(&l, &node->origin.site, np_yaml_expression_name(w, node));
        }
    }
    const np_port_list *outputs = &w->graph->ports[NEAP_OUTPUTS];
    for (size_t i = 0; i < outputs->count; i++) {
        list_if_silenced(&l, &outputs->items[i]->site, outputs->items[i]->name);
    }
    return l.names.chars;
}

void np_yaml_write_silence(np_yaml_writer *writer)
{
    const np_silence_list *silences = &writer->graph->silences;
    const char *heading = "silence:\n";
    for (np_code code = 0; silences->count > 0 && code < NP_CODE_COUNT; code++) {
        bool is_everywhere = np_is_silenced(silences, code, &(neap_site){.line = -1});
        const char *names = is_everywhere ? NULL : silenced_names(writer, code);
        if (is_everywhere || names) {
            np_text_print(&writer->text, "%s  - %s%s%s%s\n", heading, neap_advisory_code(code),
                          names ? ": [" : "", names ? names : "", names ? "]" : "");
            heading = "";
        }
    }
}
