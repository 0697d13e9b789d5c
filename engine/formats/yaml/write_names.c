/* Gives a saved graph's nodes their names. Those of the user may be missing, repeated or hostile.
 */
#include "formats/yaml/writer.h"

#include "formats/yaml/lexer.h"
#include <string.h>

enum { LONGEST_NAME = 60, MOST_IN_ONE_EXPRESSION = 8 };

typedef struct np_yaml_naming {
    const char *name;
    const char *output; /* the first that it is */
    size_t uses;
    const np_node *user; /* the last, or NULL if that is an output or a state */
    bool is_operand;     /* of that user */
    size_t parts;        /* the nodes in its expression so far */
    bool is_inside;
} naming;

static naming *naming_of(const np_yaml_writer *w, const np_node *node)
{
    return &w->namings[node->results.items[0]->index];
}

const char *np_yaml_node_name(const np_yaml_writer *writer, const np_node *node)
{
    return naming_of(writer, node)->name;
}

const char *np_yaml_expression_name(const np_yaml_writer *writer, const np_node *node)
{
    const naming *own = naming_of(writer, node);
    while (own->is_inside) {
        own = naming_of(writer, own->user);
    }
    return own->name;
}

/* A short name that needs no backticks and resembles `text`. */
static const char *plain_name(np_region *region, const char *text)
{
    size_t length = strlen(text);
    /* The end of a long path tells it from its neighbours. */
    while (length > LONGEST_NAME ||
           (length > 1 && (text[0] == '/' || np_utf8_is_trailing(text[0])))) {
        text++;
        length--;
    }
    np_text name = {.region = region};
    np_text_print(&name, "%s", np_is_digit(text[0]) ? "n" : "");
    for (size_t i = 0; i < length; i++) {
        bool is_kept = np_is_digit(text[i]) || np_word_length((char[]){text[i], 0}) > 0;
        np_text_add(&name, is_kept ? &text[i] : "_", 1);
    }
    return name.chars;
}

static void count_uses(const np_yaml_writer *w, const np_node *user, const neap_arg *arg,
                       bool is_operand)
{
    if (arg->kind == NEAP_ARG_VALUE) {
        naming *used = naming_of(w, arg->as.value->node);
        used->uses++;
        used->user = user;
        used->is_operand = is_operand;
    }
    for (size_t i = 0; arg->kind == NEAP_ARG_LIST && i < arg->as.list.count; i++) {
        count_uses(w, user, &arg->as.list.items[i], is_operand);
    }
}

static void count_all_uses(const np_yaml_writer *w)
{
    for (size_t i = 0; i < w->graph->nodes.count; i++) {
        const np_node *node = w->graph->nodes.items[i];
        for (size_t k = 0; node->op && node->op->parameters[k].name; k++) {
            count_uses(w, node, &node->args[k], node->op->parameters[k].kind <= NEAP_OPERANDS);
        }
    }
    const np_port_list *outputs = &w->graph->ports[NEAP_OUTPUTS];
    for (size_t i = outputs->count; i-- > 0;) {
        naming *used = naming_of(w, outputs->items[i]->value->node);
        used->user = NULL;
        used->output = outputs->items[i]->name;
    }
    const np_port_list *states = &w->graph->ports[NEAP_STATES];
    for (size_t i = 0; i < states->count; i++) {
        if (states->items[i]->next) {
            naming_of(w, states->items[i]->next->node)->user = NULL;
        }
    }
}

/* Whether the user wrote both in one expression. */
static bool is_written_together(const neap_site *a, const neap_site *b)
{
    if (a->node || b->node) {
        return a->node && b->node && strcmp(a->node, b->node) == 0;
    }
    return a->file == b->file && a->line == b->line;
}

static bool belongs_inside(const np_yaml_writer *w, const np_node *node)
{
    const naming *own = naming_of(w, node);
    if (own->uses != 1 || !own->user || node->results.count != 1 ||
        naming_of(w, own->user)->parts + own->parts + 2 > MOST_IN_ONE_EXPRESSION ||
        !is_written_together(&node->origin.site, &own->user->origin.site)) {
        return false;
    }
    /* Inside another node it would come later, and a random stream goes by the order. */
    if (node->op && node->op->keeps_state) {
        return false;
    }
    /* Only a list of numbers that is an operand becomes the same literal constant again. */
    return node->kind == NP_NODE_OPERATION ||
           (np_yaml_is_bare_literal(node) && own->is_operand && node->tensor->spec.rank > 0 &&
            node->tensor->spec.type != NEAP_BOOL);
}

/* Each name in the table counts its numbered variants, which keeps this linear. */
static const char *take_name(np_yaml_writer *w, const char *wanted)
{
    const char *name = wanted;
    size_t *variants = np_table_get_text(&w->taken, wanted);
    while (variants && np_table_get_text(&w->taken, name)) {
        name = np_region_print(w->region, "%s_%zu", wanted, ++*variants + 1);
    }
    size_t *counter = NP_NEW(w->region, size_t, 1);
    *np_table_place_text(&w->taken, w->region, name) = counter;
    return name;
}

void np_yaml_name_nodes(np_yaml_writer *writer)
{
    const neap_graph *graph = writer->graph;
    writer->namings = NP_NEW(writer->region, naming, graph->value_count);
    count_all_uses(writer);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const np_node *node = graph->nodes.items[i];
        naming *own = naming_of(writer, node);
        if (node->name) {
            own->name = take_name(writer, node->name);
        } else if (belongs_inside(writer, node)) {
            own->is_inside = true;
            naming_of(writer, own->user)->parts += own->parts + 1;
        }
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const np_node *node = graph->nodes.items[i];
        naming *own = naming_of(writer, node);
        const char *given = node->origin.site.node;
        given = given && given[0] ? given : own->output ? own->output : node->origin.operation;
        if (!own->name && !own->is_inside) {
            own->name = take_name(writer, plain_name(writer->region, given));
        }
    }
}
