#include "compile/digest.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digests read little-endian words");

/* Enough to tell weights apart without reading them all. */
enum { CONSTANT_BYTES = 256 };

static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

uint64_t np_digest(uint64_t digest, const void *bytes, size_t count)
{
    const char *next = bytes;
    uint64_t word;
    digest = mix(digest, count);
    for (; count >= sizeof word; count -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        digest = mix(digest, word);
    }
    word = 0;
    memcpy(&word, next, count);
    return mix(digest, word);
}

static uint64_t of_text(uint64_t digest, const char *text)
{
    return np_digest(digest, text, strlen(text));
}

static uint64_t of_leaf(const np_node *node)
{
    uint64_t digest = of_text(of_text(0, node->origin.operation), node->name ? node->name : "");
    const neap_tensor *tensor = node->tensor;
    if (node->dimensions) {
        const np_shape *shape = &node->results.items[0]->shape;
        digest = mix(digest, tensor->spec.type);
        for (int axis = 0; axis < shape->rank; axis++) {
            digest = mix(digest, (uint64_t)(node->dimensions[axis] ? NEAP_ANY_SIZE
                                                                   : shape->dims[axis].code));
        }
    } else if (tensor) {
        digest = np_digest(mix(digest, tensor->spec.type), tensor->spec.shape,
                           (size_t)tensor->spec.rank * sizeof(int64_t));
    }
    if (tensor && node->kind == NP_NODE_CONSTANT) {
        digest = np_digest(digest, tensor->data,
                           (size_t)np_least((int64_t)tensor->bytes, CONSTANT_BYTES));
    }
    return digest;
}

static uint64_t of_inner_graph(const neap_graph *graph)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        sum += np_node_digest(graph->nodes.items[i]);
    }
    return sum;
}

/* Without `values`, all results of operations count as the same. */
static uint64_t of_argument(uint64_t digest, const neap_arg *arg, const uint64_t *values)
{
    switch (arg->kind) {
    case NEAP_ARG_VALUE:
        if (values) {
            return mix(digest, values[arg->as.value->index]);
        }
        return mix(digest, arg->as.value->node->op ? 0 : of_leaf(arg->as.value->node));
    case NEAP_ARG_BOOL:
        return mix(digest, arg->as.boolean);
    case NEAP_ARG_INT:
        return mix(digest, (uint64_t)arg->as.integer);
    case NEAP_ARG_FLOAT:
        return np_digest(digest, &arg->as.number, sizeof arg->as.number);
    case NEAP_ARG_TEXT:
        return of_text(digest, arg->as.text);
    case NEAP_ARG_GRAPH:
        return mix(digest, of_inner_graph(arg->as.graph));
    case NEAP_ARG_LIST:
        for (size_t i = 0; i < arg->as.list.count; i++) {
            digest = of_argument(digest, &arg->as.list.items[i], values);
        }
        return digest;
    default:
        return digest;
    }
}

/* Arguments count by name, so that an operation may gain parameters. */
static uint64_t of_node(const np_node *node, const uint64_t *values)
{
    if (node->kind != NP_NODE_OPERATION) {
        return of_leaf(node);
    }
    uint64_t sum = 0;
    for (size_t at = 0; node->op->parameters[at].name; at++) {
        if (node->args[at].kind != NEAP_ARG_NONE) {
            sum += of_argument(of_text(0, node->op->parameters[at].name), &node->args[at], values);
        }
    }
    return of_text(sum, node->op->about.name);
}

uint64_t np_node_digest(const np_node *node)
{
    return of_node(node, NULL);
}

const uint64_t *np_value_digests(const np_recipe *recipe, np_region *region)
{
    uint64_t *values = NP_NEW(region, uint64_t, recipe->value_count);
    for (size_t i = 0; i < recipe->node_count; i++) {
        const np_node *node = recipe->nodes[i];
        uint64_t digest = of_node(node, values);
        for (size_t result = 0; result < node->results.count; result++) {
            values[node->results.items[result]->index] = mix(digest, result);
        }
    }
    return values;
}

/* An input's fixed sizes decide the shapes of operations' state. */
static uint64_t of_input(const neap_port *port)
{
    uint64_t digest = of_text(port->pattern.types, port->name);
    for (int axis = 0; axis < port->pattern.rank; axis++) {
        const neap_dimension *size = &port->pattern.shape[axis];
        digest = mix(digest, (uint64_t)(size->name ? NEAP_ANY_SIZE : size->size));
    }
    return digest;
}

uint64_t np_recipe_digest(const np_recipe *recipe, np_region *region)
{
    const uint64_t *values = np_value_digests(recipe, region);
    uint64_t sum = 0;
    for (size_t i = 0; i < recipe->ports[NEAP_INPUTS].count; i++) {
        sum += of_input(recipe->ports[NEAP_INPUTS].items[i]);
    }
    for (int kind = NEAP_OUTPUTS; kind <= NEAP_STATES; kind++) {
        size_t count =
            recipe->ports[kind].count - (kind == NEAP_OUTPUTS ? recipe->tapped_outputs : 0);
        for (size_t i = 0; i < count; i++) {
            const neap_port *port = recipe->ports[kind].items[i];
            uint64_t digest = of_text(values[port->value->index], port->name);
            sum += mix(digest, port->next ? values[port->next->index] : 0);
        }
    }
    return sum;
}
