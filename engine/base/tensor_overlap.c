#include "base/checked.h"
#include "base/tensor.h"

/* Bytes from the first element: the lowest that is touched, and the one past the highest. */
typedef struct extent {
    int64_t low, high;
} extent;

static int64_t step_of(const neap_tensor *tensor, int axis)
{
    int64_t stride = tensor->strides[axis];
    return tensor->spec.shape[axis] > 1 ? np_most(stride, -stride) : 0;
}

/* Leaves out the axes that move by multiples of `period`, unless that is 0. */
static extent extent_of(const neap_tensor *tensor, int64_t period)
{
    extent all = {0, (int64_t)neap_type_size(tensor->spec.type)};
    for (int axis = 0; axis < tensor->spec.rank; axis++) {
        if (period == 0 || tensor->strides[axis] % period != 0) {
            int64_t reach = tensor->strides[axis] * (tensor->spec.shape[axis] - 1);
            all.low += np_least(reach, 0);
            all.high += np_most(reach, 0);
        }
    }
    return all;
}

static uintptr_t address(const neap_tensor *tensor, int64_t offset)
{
    return (uintptr_t)tensor->data + (uintptr_t)offset;
}

/* Whether the two keep to different parts of a record that one of a's axes steps over. */
static bool interleaved(const neap_tensor *a, const neap_tensor *b)
{
    for (int axis = 0; axis < a->spec.rank; axis++) {
        int64_t period = step_of(a, axis);
        if (period > 0) {
            extent in_a = extent_of(a, period);
            extent in_b = extent_of(b, period);
            int64_t gap = (int64_t)(address(b, in_b.low) - address(a, in_a.low)) % period;
            gap += gap < 0 ? period : 0;
            if (gap >= in_a.high - in_a.low && in_b.high - in_b.low <= period - gap) {
                return true;
            }
        }
    }
    return false;
}

bool np_tensors_overlap(const neap_tensor *a, const neap_tensor *b)
{
    if (a->count == 0 || b->count == 0) {
        return false;
    }
    extent in_a = a->contiguous ? (extent){0, (int64_t)a->bytes} : extent_of(a, 0);
    extent in_b = b->contiguous ? (extent){0, (int64_t)b->bytes} : extent_of(b, 0);
    if (address(a, in_a.high) <= address(b, in_b.low) ||
        address(b, in_b.high) <= address(a, in_a.low)) {
        return false;
    }
    return !interleaved(a, b) && !interleaved(b, a);
}

static void sift(np_tensor_span *heap, size_t at, size_t count)
{
    const np_tensor_span moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].low > heap[child].low;
        if (heap[child].low <= moved.low) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* qsort() may allocate. */
static void sort_spans(np_tensor_span *spans, size_t count)
{
    for (size_t at = count / 2; at-- > 0;) {
        sift(spans, at, count);
    }
    while (count-- > 1) {
        const np_tensor_span highest = spans[0];
        spans[0] = spans[count];
        spans[count] = highest;
        sift(spans, 0, count);
    }
}

void np_find_lone_tensors(np_tensor_span *spans, size_t count)
{
    for (np_tensor_span *span = spans; span < spans + count; span++) {
        extent reach = span->tensor->count > 0 ? extent_of(span->tensor, 0) : (extent){0, 0};
        span->low = address(span->tensor, reach.low);
        span->high = address(span->tensor, reach.high);
    }
    sort_spans(spans, count);
    uintptr_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        if (spans[i].is_lone) {
            *spans[i].is_lone =
                reached <= spans[i].low && (i + 1 == count || spans[i].high <= spans[i + 1].low);
        }
        reached = spans[i].high > reached ? spans[i].high : reached;
    }
}

/* It cannot if every axis steps over all that the finer ones reach. */
bool np_tensor_overlaps_itself(const neap_tensor *tensor)
{
    const neap_spec *spec = &tensor->spec;
    for (int axis = 0; !tensor->contiguous && axis < spec->rank; axis++) {
        int64_t reach = (int64_t)neap_type_size(spec->type);
        for (int other = 0; other < spec->rank; other++) {
            if (other != axis && step_of(tensor, other) <= step_of(tensor, axis)) {
                reach += step_of(tensor, other) * (spec->shape[other] - 1);
            }
        }
        if (spec->shape[axis] > 1 && step_of(tensor, axis) < reach) {
            return true;
        }
    }
    return false;
}
