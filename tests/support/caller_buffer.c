#include "support/caller_buffer.h"

#include "support/guard.h"
#include "support/ops.h"

#include <stdlib.h>
#include <string.h>

enum { FILLER = 0xA5 };

static bool sometimes(uint64_t *seed, bool plain, int one_in)
{
    return !plain && random_between(seed, 1, one_in) == 1;
}

caller_buffer open_buffer(neap_context *context, const neap_spec *spec, int room, bool plain,
                          uint64_t *seed)
{
    int64_t size = (int64_t)neap_type_size(spec->type);
    int64_t strides[NEAP_MAX_RANK] = {0};
    int64_t stride = size + (sometimes(seed, plain, 4) ? size : sometimes(seed, plain, 8));
    int64_t origin = 0;
    int64_t bytes = size;
    bool empty = false;
    bool first_is_fastest = sometimes(seed, plain, 4);
    for (int i = 0; i < spec->rank; i++) {
        int axis = first_is_fastest ? i : spec->rank - 1 - i;
        int64_t span = (spec->shape[axis] - 1) * stride;
        bool reversed = sometimes(seed, plain, 6);
        strides[axis] = reversed ? -stride : stride;
        origin += reversed ? span : 0;
        bytes += span;
        empty |= spec->shape[axis] == 0;
        stride = stride * spec->shape[axis] + sometimes(seed, plain, 3) * size;
    }
    size_t shift = sometimes(seed, plain, 8);
    caller_buffer buffer = {.bytes = empty ? 0 : (size_t)bytes};
    buffer.memory =
        guarded_memory(room, buffer.bytes + shift, shift || random_between(seed, 0, 3) > 0);
    memset(buffer.memory, FILLER, buffer.bytes);

    neap_error error;
    neap_wrap_options options = {.size = sizeof options, .strides = strides};
    assert_ok(neap_tensor_wrap(context, spec, buffer.memory + (empty ? 0 : origin), &options,
                               &buffer.tensor, &error));
    return buffer;
}

bool close_buffer(caller_buffer buffer)
{
    neap_error error;
    char *filler = memset(malloc(buffer.bytes + 1), FILLER, buffer.bytes);
    assert_ok(neap_tensor_copy_in(buffer.tensor, filler, &error));
    bool untouched = memcmp(buffer.memory, filler, buffer.bytes) == 0;
    free(filler);
    neap_tensor_release(buffer.tensor);
    return untouched;
}

neap_arg beside_guard(neap_arg like, int room, bool at_end)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    const size_t bytes = neap_tensor_bytes(like.as.tensor);
    void *memory =
        memcpy(guarded_memory(room, bytes, at_end), neap_tensor_data(like.as.tensor), bytes);
    assert_ok(neap_tensor_wrap(op_context(), neap_tensor_spec(like.as.tensor), memory, NULL,
                               &tensor, &error));
    return adopt_tensor(tensor);
}
