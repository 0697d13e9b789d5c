#include "cutting.h"

#include <inttypes.h>
#include <string.h>

static bool is_given_sound(const session *self, size_t input)
{
    for (size_t i = 0; i < self->inputs.binding_count; i++) {
        if (self->inputs.bindings[i].port == input) {
            return neap_media_is_sound(self->inputs.bindings[i].value);
        }
    }
    return false;
}

size_t leading_input(const session *self)
{
    for (size_t input = 0; input < self->inputs.count; input++) {
        if (is_given_sound(self, input)) {
            return input;
        }
    }
    /* Sound under another extension is known only once it is read. */
    for (size_t input = 0; input < self->inputs.count; input++) {
        if (self->inputs.rates[input] > 0) {
            return input;
        }
    }
    return 0;
}

static neap_dimension first_axis(const neap_port *port)
{
    return port->pattern.rank > 0 ? port->pattern.shape[0] : (neap_dimension){NEAP_ANY_SIZE};
}

bool has_fixed_length(const neap_port *port)
{
    return !first_axis(port).name && first_axis(port).size != NEAP_ANY_SIZE;
}

bool is_cut(const session *self, size_t input)
{
    size_t leader = leading_input(self);
    neap_dimension ours = first_axis(session_port(self, NEAP_INPUTS, input));
    neap_dimension theirs = first_axis(session_port(self, NEAP_INPUTS, leader));
    if (ours.name || theirs.name) {
        return ours.name && theirs.name && strcmp(ours.name, theirs.name) == 0;
    }
    return input == leader || (ours.size == theirs.size && is_given_sound(self, input));
}

bool is_streamed(const session *self, const binding *given)
{
    return self->args->block && given->port != EVERY_PORT && neap_media_is_sound(given->value) &&
           is_cut(self, given->port);
}

void warn_of_resampling(const session *self, neap_tensor *const *inputs)
{
    size_t leader = leading_input(self);
    const neap_spec *fed = is_given_sound(self, leader) ? neap_tensor_spec(inputs[leader]) : NULL;
    for (size_t i = 0; fed && i < self->outputs.binding_count; i++) {
        const binding *given = &self->outputs.bindings[i];
        if (given->port == EVERY_PORT || !neap_media_is_sound(given->value)) {
            continue;
        }
        const neap_spec *made = neap_tensor_spec(self->outputs.tensors[given->port]);
        if (made->shape[0] != fed->shape[0] && (self->args->block || !self->args->rate)) {
            say("output '%s' has %" PRId64 " frames for %" PRId64 "; if the graph resamples, %s\n",
                session_port(self, NEAP_OUTPUTS, given->port)->name, made->shape[0], fed->shape[0],
                self->args->block ? "--block leaves a seam after each block"
                                  : "give the new rate with --rate");
        }
    }
}

size_t frame_bytes(const neap_spec *spec)
{
    size_t bytes = neap_type_size(spec->type);
    for (int axis = 1; axis < spec->rank; axis++) {
        bytes *= (size_t)spec->shape[axis];
    }
    return bytes;
}
