#include "compile/taps.h"

#include "graph/label.h"
#include "graph/nodes.h"

#include <math.h>

static const neap_port *tap_port(const neap_graph *graph, const char *name, np_region *region)
{
    neap_port *port = NP_NEW(region, neap_port, 1);
    const neap_value *value = np_graph_find_value(graph, name, region);
    *port = (neap_port){name,
                        .site = value->node->origin.site,
                        .value = value,
                        .min = -INFINITY,
                        .max = INFINITY,
                        .description = ""};
    port->site.node = name;
    port->pattern = np_value_pattern(value);
    return port;
}

void np_add_taps(np_recipe *recipe, const neap_graph *graph, np_region *region)
{
    np_port_list *outputs = &recipe->ports[NEAP_OUTPUTS];

    const char **names = NP_NEW(region, const char *, recipe->tap_count);
    np_table added = {0};
    for (size_t i = 0; i < recipe->tap_count; i++) {
        if (!recipe->taps || !recipe->taps[i]) {
            np_raise(region->trap, NEAP_ERROR_ARGUMENT, "a tap needs a name");
        }
        const char *name = names[i] = np_region_text(region, recipe->taps[i]);
        if (!np_table_get_text(&graph->output_names, name) && !np_table_get_text(&added, name)) {
            *np_table_place_text(&added, region, name) = outputs;
            NP_PUSH(region, outputs, tap_port(graph, name, region));
            recipe->tapped_outputs++;
        }
    }
    recipe->taps = names;
}
