/* Declared state with a shape of its own, which may take sizes from the inputs. */
#include "graph/nodes.h"

#include "ir/state.h"

#include <inttypes.h>
#include <neap/device.h>

typedef struct shaped_state {
    neap_graph *graph;
    const char *name;
    const neap_tensor *initial;
    int rank;
    const neap_dimension *sizes;

    const np_node *dimensions[NEAP_MAX_RANK];
    bool has_names;
    np_shape shape;
    const neap_value *value;
} shaped_state;

static void read_shape(np_builder *b, shaped_state *s)
{
    for (int axis = 0; axis < s->rank; axis++) {
        const neap_dimension *size = &s->sizes[axis];
        if (size->name) {
            const neap_value *named = np_graph_find_dimension(s->graph, size->name);
            s->dimensions[axis] = named->node;
            s->has_names = true;
            np_shape_append(b, &s->shape, named->contents[0]);
        } else if (size->size < 0 || size->size > NP_MOST_ELEMENTS) {
            np_fail(b, NEAP_ERROR_SHAPE,
                    "%" PRId64 " is not a size, or the name of an input's dimension", size->size);
        } else {
            np_shape_append(b, &s->shape, np_dim_of(size->size));
        }
    }
}

static void check_initial(np_builder *b, const shaped_state *s)
{
    const neap_spec *spec = &s->initial->spec;
    bool fits = spec->rank <= s->rank && (s->initial->count > 0 || !s->has_names);
    for (int axis = 0; fits && axis < spec->rank; axis++) {
        fits = np_dim_is(s->shape.dims[s->rank - spec->rank + axis], spec->shape[axis]);
    }
    if (!fits) {
        char text[NEAP_SPEC_TEXT];
        np_fail(b, NEAP_ERROR_SHAPE,
                "%s cannot fill the shape %s; give one number, or values for its last axes",
                neap_spec_format(spec, text, sizeof text), np_shape_text(b, &s->shape));
    }
}

static const neap_tensor *filled(np_builder *b, const shaped_state *s)
{
    neap_spec spec = {s->initial->spec.type, s->rank};
    for (int axis = 0; axis < s->rank; axis++) {
        spec.shape[axis] = s->sizes[axis].size;
    }
    neap_tensor *piece = np_tensor_in(b->region, &s->initial->spec);
    neap_tensor *whole = np_tensor_in(b->region, &spec);
    np_check(b->trap, neap_tensor_fetch(s->initial, b->trap->error));
    neap_tensor_copy_out(s->initial, piece->data);
    np_repeat_bytes(whole->data, whole->bytes, piece->data, piece->bytes);
    return whole;
}

static void add_shaped_state(void *argument)
{
    shaped_state *s = argument;
    neap_graph *graph = s->graph;
    np_origin origin = {graph->trap.site ? *graph->trap.site : (neap_site){0}, "state"};
    origin.site.node = origin.site.node ? origin.site.node : s->name;
    np_builder b = np_graph_builder(graph, np_region_copy(&graph->scratch, &origin, sizeof origin));
    if (!s->initial || s->rank < 0 || s->rank > NEAP_MAX_RANK || (s->rank > 0 && !s->sizes)) {
        np_fail(&b, NEAP_ERROR_ARGUMENT, "it needs an initial value, and a shape of 0 to %d sizes",
                NEAP_MAX_RANK);
    }
    read_shape(&b, s);
    check_initial(&b, s);
    bool is_whole = s->initial->spec.rank == s->rank;
    neap_port *port = np_graph_add_held(graph, NEAP_STATES, s->name,
                                        s->has_names || is_whole ? s->initial : filled(&b, s));
    if (s->has_names) {
        neap_value *value = (neap_value *)port->value;
        value->shape = s->shape;
        ((np_node *)value->node)->dimensions =
            np_region_copy(&graph->region, s->dimensions, sizeof s->dimensions);
        port->pattern.rank = s->rank;
        for (int axis = 0; axis < s->rank; axis++) {
            const np_node *named = s->dimensions[axis];
            port->pattern.shape[axis] =
                named ? (neap_dimension){NEAP_ANY_SIZE, named->name} : s->sizes[axis];
        }
    }
    NP_PUSH(&graph->region, &graph->ports[NEAP_STATES], port);
    s->value = port->value;
}

neap_status neap_graph_shaped_state(neap_graph *graph, const char *name, const neap_tensor *initial,
                                    int rank, const neap_dimension *shape, const neap_site *site,
                                    const neap_value **value, neap_error *error)
{
    shaped_state edit = {graph, name, initial, rank, shape};
    neap_status status = np_graph_edit(graph, site, add_shaped_state, &edit, error);
    if (status == NEAP_OK && value) {
        *value = edit.value;
    }
    return status;
}

bool np_state_admits(const np_node *state, const neap_spec *spec)
{
    const neap_value *value = state->results.items[0];
    const np_dim *sizes = value->shape.dims;
    bool fits = spec->type == value->type && spec->rank == value->shape.rank;
    for (int axis = 0; fits && axis < spec->rank; axis++) {
        fits = !np_dim_is_number(sizes[axis]) || np_dim_is(sizes[axis], spec->shape[axis]);
        for (int other = 0; fits && other < axis; other++) {
            fits =
                !np_dim_same(sizes[other], sizes[axis]) || spec->shape[other] == spec->shape[axis];
        }
    }
    return fits;
}
