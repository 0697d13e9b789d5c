#include "ir/state.h"

#include <string.h>

static np_value *add_state(np_builder *b, neap_type type, const np_shape *shape, bool is_history)
{
    if (!b->keeper) {
        np_fail(b, NEAP_ERROR_UNSUPPORTED, "its descriptor does not say that it keeps state");
    }
    const np_state_use *last = b->states.count ? &b->states.items[b->states.count - 1] : NULL;
    np_state_use use = {.keeper = b->keeper,
                        .part = last && last->keeper == b->keeper ? last->part + 1 : 0,
                        .is_history = is_history,
                        .spec = {type, shape->rank}};
    for (int axis = 0; b->planner && axis < shape->rank; axis++) {
        use.spec.shape[axis] = np_dim_fixed(b, shape->dims[axis]);
    }
    np_source source = {(int64_t)b->states.count};
    NP_PUSH(b->region, &b->states, use);
    return np_emit(b, NP_STATE, type, shape, NULL, 0, &source, sizeof source);
}

np_value *np_state(np_builder *b, neap_type type, const np_shape *shape)
{
    return add_state(b, type, shape, false);
}

np_value *np_history(np_builder *b, neap_type type, const np_shape *shape)
{
    if (shape->rank == 0) {
        np_fail(b, NEAP_ERROR_SHAPE, "a history needs an axis of rows");
    }
    return add_state(b, type, shape, true);
}

np_value *np_declared_state(np_builder *b, const neap_tensor *initial, const np_shape *shape)
{
    np_value *state = add_state(b, initial->spec.type, shape, false);
    b->states.items[b->states.count - 1].initial = initial->data;
    b->states.items[b->states.count - 1].initial_bytes = initial->bytes;
    return state;
}

void np_update(np_builder *b, const np_value *state, np_value *next)
{
    np_state_use *use = &b->states.items[((const np_source *)state->details)->port];
    bool fits = next->shape.rank == state->shape.rank;
    for (int axis = use->is_history; fits && axis < state->shape.rank; axis++) {
        fits = !np_dim_surely_differ(b, next->shape.dims[axis], state->shape.dims[axis]);
    }
    if (!fits || next->type != state->type) {
        np_fail(b, fits ? NEAP_ERROR_TYPE : NEAP_ERROR_SHAPE,
                "the state is %s, but its next value is %s", np_value_text(b, state),
                np_value_text(b, next));
    }
    use->next = next;
}

void np_repeat_bytes(char *to, size_t bytes, const void *piece, size_t piece_bytes)
{
    if (bytes == 0) {
        return;
    }
    memmove(to, piece, piece_bytes);
    for (size_t done = piece_bytes; done < bytes; done *= 2) {
        memcpy(to + done, to, done < bytes - done ? done : bytes - done);
    }
}
