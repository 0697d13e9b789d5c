/* weights_repacked: an input or param that never changes, but is packed by every run. */
#include "advice/trial.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_CYCLES = 500, SETTLING_SHARE = 16 };

static bool is_scaled(np_adviser *a, const np_node *node)
{
    return np_node_is(node, "mul|div|add|sub") &&
           np_operands_of(a, node).items[1]->node->kind == NP_NODE_CONSTANT;
}

/* The node that a value is only another form of. */
static const np_node *source_of(np_adviser *a, const neap_value *value)
{
    while (np_node_is(value->node,
                      "transpose|reshape|flatten|squeeze|unsqueeze|expand|expect|slice|"
                      "identity|cast|dequantize_linear") ||
           is_scaled(a, value->node)) {
        value = np_operands_of(a, value->node).items[0];
    }
    return value->node;
}

static bool is_unchanging_port(const np_adviser *a, const np_node *node)
{
    if (node->kind != NP_NODE_INPUT && node->kind != NP_NODE_PARAM) {
        return false;
    }
    const np_port_facts *ports =
        a->facts->ports[node->kind == NP_NODE_INPUT ? NEAP_INPUTS : NEAP_PARAMS];
    return ports[node->port].contents.changed <= 1 + a->runs / SETTLING_SHARE;
}

/* The port behind the weights that a step packs, if it is one that never changes. */
static const np_node *packed_port(np_adviser *a, const np_step *step)
{
    const np_node *node = strcmp(step->kernel, "pack") == 0 ? np_node_of(a, step->origin) : NULL;
    np_operand_list operands = node ? np_operands_of(a, node) : (np_operand_list){0};
    size_t first = node && np_node_is(node, "qlinear_matmul|qlinear_conv") ? 3 : 1;
    size_t end = first + (node && np_node_is(node, "lstm|gru") ? 2 : 1);
    for (size_t at = first; at < end && at < operands.count; at++) {
        const np_node *port = source_of(a, operands.items[at]);
        if (is_unchanging_port(a, port) && port != source_of(a, operands.items[0])) {
            return port;
        }
    }
    return NULL;
}

static bool packs_for(const np_step *step, const void *about)
{
    const np_table *origins = about;
    return strcmp(step->kernel, "pack") == 0 &&
           np_table_get(origins, &step->origin, sizeof(void *));
}

/* A constant may also get a better kernel, but a small saving shows only in the packing's own time.
 */
static double packing_us(np_adviser *a, const void *port)
{
    np_table origins = {0};
    for (const np_step *step = a->plan->steps; step < a->plan->steps + a->plan->step_count;
         step++) {
        if (packed_port(a, step) == port) {
            *np_table_place(&origins, &a->work, &step->origin, sizeof(void *)) = &origins;
        }
    }
    np_recipe *frozen = np_variant(a);
    np_variant_freeze(a, frozen, port);
    np_outcome outcome = np_try(a, &(np_trial){np_variant(a), frozen, packs_for, &origins});
    return outcome.saved > outcome.whole / 10 ? outcome.saved : outcome.selected;
}

void np_advise_on_weights(np_adviser *a)
{
    np_table reported = {0};
    for (size_t i = 0; a->plan && a->runs >= NP_HOT_RUNS && i < a->plan->step_count; i++) {
        const np_step *step = &a->plan->steps[i];
        const np_node *port = step->cycles >= LEAST_CYCLES ? packed_port(a, step) : NULL;
        const neap_site *site = &step->origin->site;
        if (!port || np_table_get(&reported, &port, sizeof(void *)) ||
            !np_is_wanted(a, NP_CODE_WEIGHTS_REPACKED, &port->origin.site)) {
            continue;
        }
        *np_table_place(&reported, &a->work, &port, sizeof(void *)) = &reported;
        if (np_is_wanted(a, NP_CODE_WEIGHTS_REPACKED, site)) {
            np_report(a, (np_finding){
                             NP_CODE_WEIGHTS_REPACKED, site,
                             NP_WORDS(a,
                                      "%s rearranges the %s '%s' in every run, though it has not "
                                      "changed in %" PRIu64 " runs",
                                      step->origin->operation, port->origin.operation, port->name,
                                      a->runs),
                             NP_WORDS(a,
                                      "make '%s' a constant, which is rearranged only once: "
                                      "g:constant(tensor) in Lua, or under constants in YAML",
                                      port->name),
                             np_recall(a, packing_us, port), a->runs});
        }
    }
}
