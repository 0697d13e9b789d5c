/* Reading, setting and resetting a pipeline's state. */
#include "api/pipeline.h"

#include "base/float_mode.h"
#include "graph/literal.h"
#include "ir/state.h"

static neap_status find_port(const neap_pipeline *p, size_t index, const neap_port **port,
                             neap_error *error)
{
    const np_port_list *states = &p->recipe.ports[NEAP_STATES];
    if (index >= states->count) {
        neap_error_set(error, NEAP_ERROR_RANGE, NULL, "there is no state %zu", index);
        return NEAP_ERROR_RANGE;
    }
    *port = states->items[index];
    return NEAP_OK;
}

static const np_keeper *keeper_of(const neap_pipeline *p, const neap_port *port)
{
    return np_table_get_text(&p->recipe.keys, port->name);
}

/* The cell that has started, or else that of the latest plan. */
static neap_status find_cell(const neap_pipeline *p, const neap_port *port, np_state_cell **cell,
                             neap_error *error)
{
    const np_keeper *keeper = keeper_of(p, port);
    for (*cell = p->cells.by_keeper[keeper->index]; *cell && (*cell)->keeper == keeper->index;
         *cell = (*cell)->next) {
        if ((*cell)->memory->started || np_keeper_is_fixed(keeper)) {
            return NEAP_OK;
        }
    }
    for (size_t i = 0; p->plans && i < p->plans->state_count; i++) {
        if (p->plans->states[i].keeper == keeper->index) {
            *cell = p->plans->states[i].cell;
            return NEAP_OK;
        }
    }
    char text[512];
    neap_error_set(error, NEAP_ERROR_SHAPE, &port->site,
                   "the state '%s' is %s, and has no sizes yet; %s", port->name,
                   neap_pattern_format(&port->pattern, text, sizeof text),
                   p->plans ? "no run uses it, so set it to a whole tensor"
                            : "prepare or run the pipeline first");
    return NEAP_ERROR_SHAPE;
}

/* The cell for the shape of a whole value. */
static neap_status obtain_cell(neap_pipeline *p, const neap_port *port, neap_spec spec,
                               np_state_cell **cell, neap_error *error)
{
    const np_keeper *keeper = keeper_of(p, port);
    spec.type = port->initial->spec.type;
    if (!np_state_admits(keeper->node, &spec)) {
        char wanted[512];
        char got[NEAP_SPEC_TEXT];
        neap_error_set(error, NEAP_ERROR_SHAPE, &port->site, "the state '%s' is %s, but got %s",
                       port->name, neap_pattern_format(&port->pattern, wanted, sizeof wanted),
                       neap_spec_format(&spec, got, sizeof got));
        return NEAP_ERROR_SHAPE;
    }
    int64_t count = 0;
    neap_status status = np_spec_measure(&spec, &count, error);
    np_state_layout layout = {spec, (size_t)count * neap_type_size(spec.type)};
    return status ? status
                  : np_cells_obtain(&p->cells, p->context->heap, keeper->index, 0, &layout, cell,
                                    error);
}

/* Not by way of the cell, which a job may be reading. */
static neap_status copy_initial(neap_pipeline *p, const neap_tensor *initial, const neap_spec *spec,
                                neap_tensor **value, neap_error *error)
{
    neap_tensor *whole = NULL;
    neap_status status = np_tensor_allocate(p->context->heap, spec, &whole, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_repeat_bytes(whole->data, whole->bytes, initial->data, initial->bytes);
    if (*value) {
        status = neap_tensor_copy_in(*value, whole->data, error);
        neap_tensor_release(whole);
    } else {
        *value = whole;
    }
    return status;
}

static neap_status copy_state(neap_pipeline *p, const neap_port *port, np_state_cell *cell,
                              neap_tensor **value, neap_error *error)
{
    const neap_spec *spec = &cell->layout.spec;
    if (*value && !np_spec_equal(spec, &(*value)->spec)) {
        char texts[2][NEAP_SPEC_TEXT];
        return neap_error_set(
            error, spec->type != (*value)->spec.type ? NEAP_ERROR_TYPE : NEAP_ERROR_SHAPE,
            &port->site, "the state '%s' is %s, but the tensor given for it is %s", port->name,
            neap_spec_format(spec, texts[0], sizeof texts[0]),
            neap_spec_format(&(*value)->spec, texts[1], sizeof texts[1]));
    }
    if (!cell->memory->started && !np_keeper_is_fixed(keeper_of(p, port))) {
        return copy_initial(p, port->initial, spec, value, error);
    }
    neap_status status =
        *value ? NEAP_OK : np_tensor_allocate(p->context->heap, spec, value, error);
    return status ? status : neap_tensor_copy_in(*value, np_cell_value(cell), error);
}

neap_status neap_pipeline_state(neap_pipeline *pipeline, size_t index, neap_tensor **value,
                                neap_error *error)
{
    if (!value) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the state needs a place");
    }
    bool is_beside_job;
    neap_status status = np_pipeline_look(pipeline, &is_beside_job, error);
    if (status != NEAP_OK) {
        return status;
    }
    const neap_port *port;
    np_state_cell *cell;
    status = find_port(pipeline, index, &port, error);
    status = status ? status : find_cell(pipeline, port, &cell, error);
    status = status ? status : np_cell_fetch(cell, error);
    status = status ? status : copy_state(pipeline, port, cell, value, error);
    np_pipeline_end_look(pipeline, is_beside_job);
    return status;
}

static neap_status assign(neap_pipeline *p, const neap_port *port, const neap_arg *value,
                          neap_error *error)
{
    const neap_tensor *tensor = value->kind == NEAP_ARG_TENSOR ? value->as.tensor : NULL;
    neap_spec spec = tensor ? tensor->spec : (neap_spec){0};
    bool is_whole = (tensor || !np_literal_spec(value, &spec)) && spec.rank > 0;
    np_state_cell *cell;
    neap_status status =
        is_whole ? obtain_cell(p, port, spec, &cell, error) : find_cell(p, port, &cell, error);
    if (status != NEAP_OK) {
        return status;
    }
    char *spare = np_state_spare(&cell->layout, cell->memory);
    np_float_mode mode = np_float_mode_enter(false);
    status = np_port_store(port, &cell->layout.spec, spare, value, error);
    np_float_mode_leave(mode);
    if (status == NEAP_OK) {
        np_cells_assign(&p->cells, cell, spare);
    }
    np_cells_collect(&p->cells, &p->recipe, p->plans);
    return status;
}

neap_status neap_pipeline_set_state(neap_pipeline *pipeline, size_t index, const neap_arg *value,
                                    neap_error *error)
{
    if (!value) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the state needs a value");
    }
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    const neap_port *port;
    status = find_port(pipeline, index, &port, error);
    status = status ? status : assign(pipeline, port, value, error);
    np_pipeline_leave(pipeline);
    return status;
}

neap_status neap_pipeline_reset(neap_pipeline *pipeline, neap_error *error)
{
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status == NEAP_OK) {
        np_cells_reset(&pipeline->cells);
        np_pipeline_leave(pipeline);
    }
    return status;
}
