/* Reading, setting and resetting a pipeline's state. */
#include "api/pipeline.h"

#include "base/float_mode.h"

static neap_status find_cell(neap_pipeline *p, size_t index, np_state_cell **cell,
                             neap_error *error)
{
    const np_port_list *states = &p->recipe.ports[NEAP_STATES];
    if (index >= states->count) {
        neap_error_set(error, NEAP_ERROR_RANGE, NULL, "there is no state %zu", index);
        return NEAP_ERROR_RANGE;
    }
    const np_keeper *keeper = np_table_get_text(&p->recipe.keys, states->items[index]->name);
    *cell = p->cells.by_keeper[keeper->index];
    return NEAP_OK;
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
    np_state_cell *cell;
    status = find_cell(pipeline, index, &cell, error);
    if (status == NEAP_OK) {
        status = copy_state(pipeline, pipeline->recipe.ports[NEAP_STATES].items[index], cell, value,
                            error);
    }
    np_pipeline_end_look(pipeline, is_beside_job);
    return status;
}

static neap_status assign(const neap_port *port, np_state_cell *cell, const neap_arg *value,
                          neap_error *error)
{
    char *spare = np_state_spare(&cell->layout, cell->memory);
    np_float_mode mode = np_float_mode_enter(false);
    neap_status status = np_port_store(port, spare, value, error);
    np_float_mode_leave(mode);
    if (status == NEAP_OK) {
        np_state_assign(&cell->layout, cell->memory, spare);
    }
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
    np_state_cell *cell;
    status = find_cell(pipeline, index, &cell, error);
    if (status == NEAP_OK) {
        status = assign(pipeline->recipe.ports[NEAP_STATES].items[index], cell, value, error);
    }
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
