#include "stand_ins.h"

#include "inputs.h"

#include <stdlib.h>
#include <string.h>

/* The later ones suit sizes that count channels or a batch. */
static const int64_t stand_ins[] = {64, 3, 1};

/* Their indices, and then SIZE_MAX. The caller frees them. */
static size_t *inputs_with_files(const session *self)
{
    size_t *filled = allocate_zeros(self->inputs.count + 1, sizeof *filled);
    size_t count = 0;
    for (size_t i = 0; i < self->inputs.count; i++) {
        filled[count] = i;
        count += self->inputs.tensors[i] != NULL;
    }
    filled[count] = SIZE_MAX;
    return filled;
}

/* The size that a file gave to a named dimension, or NEAP_ANY_SIZE. */
static int64_t size_from_files(const session *self, const size_t *filled, const char *name)
{
    for (size_t i; name && (i = *filled++) != SIZE_MAX;) {
        const neap_pattern *pattern = &session_port(self, NEAP_INPUTS, i)->pattern;
        const neap_tensor *tensor = self->inputs.tensors[i];
        for (int axis = 0; axis < pattern->rank; axis++) {
            if (pattern->shape[axis].name && strcmp(pattern->shape[axis].name, name) == 0) {
                return neap_tensor_spec(tensor)->shape[axis];
            }
        }
    }
    return NEAP_ANY_SIZE;
}

static neap_spec spec_for(const session *self, const size_t *filled, size_t input, int64_t stand_in,
                          planning *plan)
{
    if (self->inputs.tensors[input]) {
        return *neap_tensor_spec(self->inputs.tensors[input]);
    }
    const neap_pattern *pattern = &session_port(self, NEAP_INPUTS, input)->pattern;
    neap_spec spec = {pattern->types ? NEAP_NO_TYPE : NEAP_F32, pattern->rank};
    for (int axis = 0; axis < pattern->rank; axis++) {
        neap_dimension dimension = pattern->shape[axis];
        spec.shape[axis] =
            is_open(dimension) ? size_from_files(self, filled, dimension.name) : dimension.size;
        if (spec.shape[axis] == NEAP_ANY_SIZE) {
            spec.shape[axis] = plan->stand_in = stand_in;
        }
    }
    return spec;
}

static void try_plan(const session *self, int64_t stand_in, planning *plan)
{
    neap_spec *specs = allocate_zeros(self->inputs.count, sizeof *specs);
    size_t *filled = inputs_with_files(self);
    for (size_t i = 0; i < self->inputs.count; i++) {
        specs[i] = spec_for(self, filled, i, stand_in, plan);
    }
    free(filled);
    plan->made =
        neap_pipeline_prepare(self->pipeline, specs, plan->outputs, &plan->obstacle) == NEAP_OK;
    free(specs);
}

bool make_plan(session *self, planning *plan, neap_error *error)
{
    for (size_t i = 0; i < self->inputs.count; i++) {
        const neap_port *port = session_port(self, NEAP_INPUTS, i);
        if (port->pattern.rank == NEAP_ANY_RANK && !self->inputs.tensors[i]) {
            fail(&plan->obstacle, NULL, "input '%s' has no declared shape", port->name);
            return true;
        }
    }
    try_plan(self, stand_ins[0], plan);
    for (size_t i = 1; !plan->made && plan->stand_in && i < sizeof stand_ins / sizeof *stand_ins;
         i++) {
        planning other = {.outputs = plan->outputs};
        try_plan(self, stand_ins[i], &other);
        if (other.made) {
            *plan = other;
        }
    }
    if (plan->made || plan->stand_in) {
        return true;
    }
    if (plan->obstacle.code != NEAP_ERROR_UNSUPPORTED) {
        *error = plan->obstacle;
        return false;
    }
    /* A shape depends on an input's contents, which only a run gives to the planner. */
    plan->made = require_inputs(self, error);
    if (plan->made && !session_run(self, error)) {
        return false;
    }
    for (size_t i = 0; plan->made && i < self->outputs.count; i++) {
        plan->outputs[i] = *neap_tensor_spec(self->outputs.tensors[i]);
    }
    return true;
}

static neap_type first_type(unsigned types)
{
    neap_type type = NEAP_BOOL;
    while (!(types & NEAP_TYPE_BIT(type))) {
        type++;
    }
    return type;
}

/* Floats above 0 suit a logarithm, and wider integers stay 0, since they may be indices. */
static void fill_with_noise(neap_tensor *tensor)
{
    neap_type type = neap_tensor_spec(tensor)->type;
    uint32_t state = 1;
    for (int64_t i = 0, count = neap_tensor_count(tensor); i < count; i++) {
        state = state * 1664525U + 1013904223U;
        if (neap_type_is_float(type)) {
            neap_tensor_set_float(tensor, i, ((state >> 24) + 1) / 256.0, NULL);
        } else if (type == NEAP_U8) {
            neap_tensor_set_int(tensor, i, state >> 24, NULL);
        }
    }
}

bool make_up_inputs(session *self, planning *plan, neap_error *error)
{
    size_t *filled = inputs_with_files(self);
    bool made = true;
    for (size_t i = 0; made && i < self->inputs.count; i++) {
        if (self->inputs.tensors[i]) {
            continue;
        }
        neap_spec spec = spec_for(self, filled, i, plan->stand_in, plan);
        if (spec.type == NEAP_NO_TYPE) {
            spec.type = first_type(session_port(self, NEAP_INPUTS, i)->pattern.types);
        }
        made = neap_tensor_create(self->context, &spec, &self->inputs.tensors[i], error) == NEAP_OK;
        if (made) {
            fill_with_noise(self->inputs.tensors[i]);
        }
    }
    free(filled);
    return made;
}
