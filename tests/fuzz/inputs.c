/* Inputs for any pipeline. */
#include "fuzz/graphs.h"

#include <math.h>
#include <string.h>

static neap_type choose_type(unsigned accepted, uint64_t *seed)
{
    neap_type type = fuzz_pick(seed, 2) ? NEAP_F32 : NEAP_NO_TYPE;
    while (!type || (accepted && !(accepted & NEAP_TYPE_BIT(type)))) {
        type = (neap_type)(NEAP_BOOL + fuzz_pick(seed, NEAP_F64));
    }
    return type;
}

/* Around the widths of vectors and tiles. */
static int64_t choose_size(uint64_t *seed)
{
    static const int64_t sizes[] = {0, 1, 1, 2, 2,  3,  3,  4,  4,  5,
                                    6, 7, 8, 9, 12, 15, 16, 17, 33, 70};
    static const int64_t large[] = {64, 129, 257, 1030, 4100};
    return fuzz_pick(seed, 20) ? PICK(seed, sizes) : PICK(seed, large);
}

void fuzz_choose_specs(const neap_pipeline *pipeline, uint64_t seed, neap_spec *specs)
{
    for (size_t i = 0; i < neap_pipeline_port_count(pipeline, NEAP_INPUTS); i++) {
        const neap_pattern *pattern = &neap_pipeline_port(pipeline, NEAP_INPUTS, i)->pattern;
        uint64_t shared = seed; /* so that open inputs tend to fit each other */
        neap_spec *spec = &specs[i];
        *spec = (neap_spec){choose_type(pattern->types, &shared), pattern->rank};
        if (pattern->rank == NEAP_ANY_RANK) {
            spec->rank = (int)fuzz_pick(&shared, 4);
        }
        for (int axis = 0; axis < spec->rank; axis++) {
            neap_dimension given = pattern->rank == NEAP_ANY_RANK ? (neap_dimension){NEAP_ANY_SIZE}
                                                                  : pattern->shape[axis];
            uint64_t named = given.name ? fuzz_hash(seed, given.name, strlen(given.name)) : 0;
            spec->shape[axis] = given.name       ? choose_size(&named)
                                : given.size < 0 ? choose_size(&shared)
                                                 : given.size;
        }
    }
}

/* Most tensors hold small values, which also serve as indices and sizes. A wild one has any bits.
 */
static void fill(neap_tensor *tensor, uint64_t *seed)
{
    static const double edges[] = {0, -0.0, INFINITY, -INFINITY, NAN, 3e38, 1e-40, -3e9, 1e19};
    enum { DISTINCT = 251 };
    neap_type type = neap_tensor_spec(tensor)->type;
    size_t width = neap_type_size(type);
    uint8_t *bytes = neap_tensor_edit(tensor);
    int64_t count = neap_tensor_count(tensor);
    bool is_wild = fuzz_pick(seed, width == 1 ? 2 : 6) == 0;
    size_t span = 2 + fuzz_pick(seed, 3);
    for (int64_t at = 0; at < count && at < DISTINCT; at++) {
        uint64_t bits = fuzz_pick(seed, SIZE_MAX);
        if (is_wild && bits % 3) {
            memcpy(bytes + (size_t)at * width, &bits, width);
        } else if (neap_type_is_float(type)) {
            double value = is_wild ? PICK(seed, edges) : (double)(bits % 2001) / 500 - 2;
            neap_tensor_set_float(tensor, at, value, NULL);
        } else {
            neap_tensor_set_int(tensor, at, (int64_t)(bits % span), NULL);
        }
    }
    size_t total = neap_tensor_bytes(tensor);
    for (size_t done = DISTINCT * width; done < total; done *= 2) {
        memcpy(bytes + done, bytes, total - done < done ? total - done : done);
    }
}

bool fuzz_make_inputs(fuzz_call *call, const neap_pipeline *pipeline, uint64_t seed)
{
    neap_spec specs[FUZZ_MOST_PORTS];
    fuzz_choose_specs(pipeline, seed, specs);
    for (size_t i = 0; i < neap_pipeline_port_count(pipeline, NEAP_INPUTS); i++) {
        if (!fuzz_accepted(neap_tensor_create(fuzz_context(FUZZ_CHECKED), &specs[i],
                                              &call->inputs[i], &fuzz_error))) {
            return false;
        }
        fill(call->inputs[i], &seed);
    }
    return true;
}
