#include "runtime/staging.h"

#include "base/checked.h"

/* At worst, each element is in a cache line of its own. */
enum { TASK_ELEMENTS = 8192, TASKS_PER_THREAD = 4 };

static void copy_whole(const np_staging *copy, neap_tensor *tensor, char *slot)
{
    if (copy->inward) {
        neap_tensor_copy_out(tensor, slot);
    } else {
        (void)neap_tensor_copy_in(tensor, slot, NULL);
    }
}

static void copy_piece(const void *state, const np_task *task)
{
    const np_staging *copy = state;
    const neap_tensor *whole = copy->tensor;
    const int64_t *shape = whole->spec.shape;
    neap_tensor piece = {.contiguous = whole->contiguous, .data = whole->data, .count = 1};
    piece.spec = (neap_spec){whole->spec.type, whole->spec.rank - copy->axis};
    int64_t position = 0;
    if (piece.spec.rank > 0) {
        int64_t outer = task->index / copy->spans;
        int64_t first = task->index % copy->spans * copy->span;
        position = outer * shape[copy->axis] + first;
        piece.data += first * whole->strides[copy->axis];
        for (int axis = copy->axis - 1; axis >= 0; outer /= shape[axis--]) {
            piece.data += outer % shape[axis] * whole->strides[axis];
        }
        for (int i = 0; i < piece.spec.rank; i++) {
            int64_t size = shape[copy->axis + i];
            piece.spec.shape[i] = i > 0 ? size : np_least(copy->span, size - first);
            piece.strides[i] = whole->strides[copy->axis + i];
            piece.count *= piece.spec.shape[i];
            position *= i > 0 ? size : 1;
        }
    }
    size_t element = neap_type_size(piece.spec.type);
    piece.bytes = (size_t)piece.count * element;
    copy_whole(copy, &piece, copy->slot + (size_t)position * element);
}

np_step np_staging_step(np_staging *copy, int most_threads)
{
    const neap_spec *spec = &copy->tensor->spec;
    np_step step = {copy_piece, copy, .task_count = copy->tensor->count > 0, .threads = 1};
    if (spec->rank == 0 || step.task_count == 0) {
        copy->axis = 0;
        return step;
    }
    int64_t inner = 1;
    int axis = spec->rank - 1;
    for (; axis > 0 && inner * spec->shape[axis] <= TASK_ELEMENTS; axis--) {
        inner *= spec->shape[axis];
    }
    copy->axis = axis;
    copy->span = TASK_ELEMENTS / inner;
    copy->spans = (spec->shape[axis] + copy->span - 1) / copy->span;
    step.task_count = copy->tensor->count / (inner * spec->shape[axis]) * copy->spans;
    step.threads = (int)np_most(1, np_least(most_threads, step.task_count / TASKS_PER_THREAD));
    return step;
}
