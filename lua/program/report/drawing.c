/* The graph by step, in Graphviz's language. */
#include "report.h"

#include <stdlib.h>

/* Graphviz refuses a quoted string of over 16 KiB, so each name is one of its own. */
enum { MOST_CHARACTERS = 200, MOST_NODES = 40 };

/* Graphviz gives a meaning to backslashes and to HTML's entities. */
static void put_quoted(FILE *file, const char *text)
{
    char *clean = legible(text, MOST_CHARACTERS);
    put(file, "\"");
    for (const char *at = clean; *at; at++) {
        put(file, "%s%c%s", *at == '"' || *at == '\\' ? "\\" : "", *at, *at == '&' ? "amp;" : "");
    }
    put(file, "\"");
    free(clean);
}

static void put_step(const neap_profile *profile, size_t index, double longest, FILE *file)
{
    const neap_profile_step *step = neap_profile_step_at(profile, index);
    char time[AMOUNT_TEXT];
    put(file, "  s%zu [fillcolor=\"0.07 %.2f 1\", label=\"step %zu: %s, %s\\n\"", index,
        longest > 0 ? 0.6 * step->time_us / longest : 0, index, step->kernel,
        format_time(step->time_us, time));
    for (size_t i = 0; i < step->nodes.count && i < MOST_NODES; i++) {
        const neap_profile_node *node = neap_profile_node_at(profile, step->nodes.items[i]);
        put(file, " + ");
        put_quoted(file, node->name);
        put(file, " + \"%s\" + ", *node->name ? ": " : "");
        put_quoted(file, node->operation);
        put(file, " + \"\\l\"");
    }
    if (step->nodes.count > MOST_NODES) {
        put(file, " + \"and %zu more\\l\"", step->nodes.count - MOST_NODES);
    }
    put(file, "];\n");
}

static void put_port(FILE *file, link_end end, const char *kind, const char *name)
{
    put(file, "  %c%zu [shape=ellipse, fillcolor=\"#dbe8fb\", label=\"%s \" + ", end_letter(end),
        end.index, kind);
    put_quoted(file, name);
    put(file, "];\n");
}

static void put_links(const report *found, FILE *file)
{
    bool *is_drawn = allocate_zeros(found->profile->node_count, sizeof *is_drawn);
    for (size_t i = 0; i < found->links.count; i++) {
        data_link link = found->links.items[i];
        const neap_profile_node *node = neap_profile_node_at(found->profile, link.node);
        if (link.from.kind == END_NODE && !is_drawn[link.node]) {
            is_drawn[link.node] = true;
            put_port(file, link.from, node->operation, node->name);
        }
        put(file, "  %c%zu -> %c%zu", end_letter(link.from), link.from.index, end_letter(link.to),
            link.to.index);
        if (node && node->result_count == 1 && node->results->type) {
            char text[NEAP_SPEC_TEXT];
            put(file, " [label=\" %s\"]", neap_spec_format(node->results, text, sizeof text));
        }
        put(file, ";\n");
    }
    free(is_drawn);
}

void write_drawing(const report *found, FILE *file)
{
    const neap_profile *profile = found->profile;
    put(file, "digraph neap {\n  graph [fontname=Helvetica, labelloc=t, label=");
    put_quoted(file, found->source->args->subject);
    put(file, "];\n  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
              "  edge [fontname=Helvetica, fontsize=9, color=gray45];\n");
    double longest = 0;
    for (size_t i = 0; i < profile->step_count; i++) {
        double time = neap_profile_step_at(profile, i)->time_us;
        longest = time > longest ? time : longest;
    }
    for (size_t i = 0; i < profile->step_count; i++) {
        put_step(profile, i, longest, file);
    }
    for (size_t i = 0; i < profile->output_count; i++) {
        const neap_profile_output *output = neap_profile_output_at(profile, i);
        put_port(file, (link_end){END_OUTPUT, i},
                 output->state == NEAP_NO_INDEX ? "output" : "next", output->name);
    }
    put_links(found, file);
    put(file, "}\n");
}
