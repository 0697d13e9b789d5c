/* The second pass over a file: builds each node after those that it reads, without recursion. */
#include "formats/yaml/loader.h"

typedef struct waiter {
    np_yaml_entry *entry;
    size_t term; /* the next that may name something unbuilt */
} waiter;

typedef NP_LIST(waiter) chain;

static void report_cycle(np_yaml_file *file, const chain *waiting, size_t first)
{
    enum { SHOWN = 16 };
    const np_yaml_entry *start = waiting->items[first].entry;
    size_t members = waiting->count - first;
    np_text names = {.region = &file->load->scratch};
    for (size_t i = 0; i < members && i < SHOWN; i++) {
        np_text_print(&names, "%.200s -> ", waiting->items[first + i].entry->name);
    }
    if (members > SHOWN) {
        np_text_print(&names, "(%zu more) -> ", members - SHOWN);
    }
    file->node = start->name;
    np_yaml_report(file, start->place, NEAP_ERROR_CYCLE, "a cycle of nodes: %s%.200s", names.chars,
                   start->name);
}

/* Moves on to the next name that is not built, or past the end. Returns false at a broken graph. */
static bool advance(const np_yaml_file *file, waiter *top)
{
    for (; top->term < top->entry->end_term; top->term++) {
        const np_yaml_term *term = &file->terms.items[top->term];
        if (np_term_has_graph(term) && term->as.graph->is_broken) {
            return false;
        }
        if (term->kind == NP_TERM_NAME && term->as.entry->state != NP_ENTRY_BUILT) {
            break;
        }
    }
    return true;
}

static void begin_waiting(np_yaml_file *file, chain *waiting, np_yaml_entry *entry)
{
    entry->state = NP_ENTRY_WAITING;
    entry->depth = waiting->count;
    NP_PUSH(file->region, waiting, (waiter){entry, entry->first_term});
}

static void build_entry(np_yaml_file *file, chain *waiting, np_yaml_entry *root)
{
    begin_waiting(file, waiting, root);
    while (waiting->count > 0) {
        waiter *top = &waiting->items[waiting->count - 1];
        np_yaml_entry *entry = top->entry;
        bool is_sound = advance(file, top);
        if (is_sound && top->term < entry->end_term) {
            np_yaml_entry *needed = file->terms.items[top->term].as.entry;
            if (needed->state == NP_ENTRY_PARSED) {
                begin_waiting(file, waiting, needed);
                continue;
            }
            if (needed->state == NP_ENTRY_WAITING) {
                report_cycle(file, waiting, needed->depth);
            }
            is_sound = false;
        }
        file->node = entry->name;
        is_sound = is_sound && np_yaml_attempt(file, entry->place, np_yaml_evaluate, entry);
        entry->state = is_sound ? NP_ENTRY_BUILT : NP_ENTRY_BROKEN;
        waiting->count--;
    }
}

static void add_output(void *argument)
{
    const np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    neap_site site = np_yaml_site(file, entry->place);
    np_yaml_check(file, entry->place,
                  neap_graph_output(file->graph, entry->name, entry->result.arg.as.value, &site,
                                    &file->load->error));
}

static void add_update(void *argument)
{
    const np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    const np_yaml_entry *state = np_table_get_text(&file->names, entry->name);
    neap_site site = np_yaml_site(file, entry->place);
    if (state->state == NP_ENTRY_BUILT) {
        np_yaml_check(file, entry->place,
                      neap_graph_update(file->graph, state->result.arg.as.value,
                                        entry->result.arg.as.value, &site, &file->load->error));
    }
}

static void build_used_graphs(np_yaml_file *file)
{
    for (size_t i = 0; i < file->uses.count; i++) {
        np_yaml_file *used = file->uses.items[i].file;
        np_yaml_build(used);
        file->is_broken |= used->is_broken;
        for (size_t k = 0; !used->is_broken && k < used->graph->files.count; k++) {
            np_check(&file->load->trap, np_graph_note_file(file->graph, used->graph->files.items[k],
                                                           &file->load->error));
        }
    }
}

static void index_outputs(np_yaml_file *file)
{
    const np_port_list *outputs = &file->graph->ports[NEAP_OUTPUTS];
    size_t *indices = NP_NEW(file->region, size_t, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        indices[i] = i;
        *np_table_place_text(&file->output_indices, file->region, outputs->items[i]->name) =
            &indices[i];
    }
}

void np_yaml_build(np_yaml_file *file)
{
    if (file->is_built) {
        return;
    }
    file->is_built = true;
    build_used_graphs(file);
    chain waiting = {0};
    for (size_t i = 0; i < file->entries.count; i++) {
        np_yaml_entry *entry = file->entries.items[i];
        if (entry->state == NP_ENTRY_PARSED) {
            build_entry(file, &waiting, entry);
        }
        if (entry->role >= NP_ROLE_OUTPUT && entry->state == NP_ENTRY_BUILT) {
            file->node = NULL;
            np_yaml_attempt(file, entry->place,
                            entry->role == NP_ROLE_OUTPUT ? add_output : add_update, entry);
        }
    }
    if (!file->is_broken) {
        file->node = NULL;
        np_yaml_silence(file);
        index_outputs(file);
    }
}
