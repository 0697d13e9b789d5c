/* Loads YAML or ONNX, and runs it in two ways that must give the same bits. The graph's name
 * decides the second way, the open sizes and the values, so a finding outlasts changes to the rest.
 */
#include "fuzz/graphs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

typedef enum manner { PLAIN, SLICED, STRIDED, IN_PLACE, SAVED, RANGED, RESTORED, RELOADED } manner;

typedef struct variant {
    const char *name;
    fuzz_machine machine;
    neap_fusion fusion, reference_fusion;
    manner manner;
} variant;

static const variant variants[] = {
    {"without fusion", FUZZ_CHECKED, NEAP_FUSION_OFF, NEAP_FUSION_ON},
    {"without fusion, with the JIT", FUZZ_USUAL, NEAP_FUSION_OFF, NEAP_FUSION_ON},
    {"with the JIT", FUZZ_USUAL},
    {"without SIMD", FUZZ_SCALAR},
    {"split among threads", FUZZ_SPLIT},
    {"in time slices", FUZZ_SPLIT, .manner = SLICED},
    {"with strides", FUZZ_USUAL, .manner = STRIDED},
    {"in place", FUZZ_USUAL, .manner = IN_PLACE},
    {"saved and loaded", FUZZ_USUAL, .manner = SAVED},
    {"in a range", FUZZ_USUAL, NEAP_FUSION_ON, NEAP_FUSION_ON, RANGED},
    {"in a range, without the JIT", FUZZ_SPLIT, NEAP_FUSION_ON, NEAP_FUSION_ON, RANGED},
    {"restored", FUZZ_USUAL, .manner = RESTORED},
    {"reloaded", FUZZ_USUAL, .manner = RELOADED},
};

/* The second round repeats the first one's sizes, and so runs warm, with other params. */
static uint64_t round_seed(uint64_t seed, int round)
{
    return seed + (uint64_t)(round / 2);
}

static void prepare_range(neap_pipeline *pipeline, uint64_t seed)
{
    neap_spec least[FUZZ_MOST_PORTS];
    neap_spec most[FUZZ_MOST_PORTS];
    fuzz_choose_specs(pipeline, round_seed(seed, 0), least);
    fuzz_choose_specs(pipeline, round_seed(seed, ROUNDS - 1), most);
    for (size_t i = 0; i < neap_pipeline_port_count(pipeline, NEAP_INPUTS); i++) {
        for (int axis = 0; axis < least[i].rank; axis++) {
            int64_t a = least[i].shape[axis];
            int64_t b = most[i].shape[axis];
            least[i].shape[axis] = a < b ? a : b;
            most[i].shape[axis] = a < b ? b : a;
        }
    }
    fuzz_accepted(neap_pipeline_prepare_range(pipeline, least, most, NULL, &fuzz_error));
}

/* A copy with its axes in the opposite order in memory, which also begins at an odd address. */
static neap_tensor *strided_copy(const neap_tensor *tensor)
{
    const neap_spec *spec = neap_tensor_spec(tensor);
    int64_t strides[NEAP_MAX_RANK];
    int64_t stride = (int64_t)neap_type_size(spec->type);
    for (int axis = 0; axis < spec->rank; axis++) {
        strides[axis] = stride;
        stride *= neap_tensor_count(tensor) ? spec->shape[axis] : 1;
    }
    size_t offset = (size_t)neap_tensor_count(tensor) % 2;
    char *memory = calloc(1, (size_t)stride + offset);
    neap_wrap_options options = {sizeof options, strides, .release = free, .user = memory};
    neap_tensor *copy;
    REQUIRE_OK(neap_tensor_wrap(fuzz_context(FUZZ_SCALAR), spec, memory + offset, &options, &copy,
                                &fuzz_error));
    return copy;
}

static neap_status run_strided(neap_pipeline *pipeline, const fuzz_call *reference, fuzz_call *call)
{
    for (size_t i = 0; i < FUZZ_MOST_PORTS; i++) {
        if (reference->inputs[i]) {
            call->inputs[i] = strided_copy(reference->inputs[i]);
            REQUIRE_OK(neap_tensor_copy_in(call->inputs[i], neap_tensor_data(reference->inputs[i]),
                                           &fuzz_error));
        }
        call->outputs[i] = reference->outputs[i] ? strided_copy(reference->outputs[i]) : NULL;
    }
    return neap_pipeline_run(pipeline, call->inputs, call->outputs, &fuzz_error);
}

/* A copy of each input also receives an output of its spec, if there is one. */
static neap_status run_in_place(neap_pipeline *pipeline, const fuzz_call *reference,
                                fuzz_call *call)
{
    for (size_t i = 0; i < FUZZ_MOST_PORTS && reference->inputs[i]; i++) {
        const neap_spec *spec = neap_tensor_spec(reference->inputs[i]);
        neap_status status =
            neap_tensor_create(fuzz_context(FUZZ_SCALAR), spec, &call->inputs[i], &fuzz_error);
        if (status != NEAP_OK) {
            return status;
        }
        REQUIRE_OK(neap_tensor_copy_in(call->inputs[i], neap_tensor_data(reference->inputs[i]),
                                       &fuzz_error));
        for (size_t at = 0; at < FUZZ_MOST_PORTS && reference->outputs[at]; at++) {
            if (!call->outputs[at] && fuzz_is_same_spec(reference->outputs[at], call->inputs[i])) {
                call->outputs[at] = neap_tensor_retain(call->inputs[i]);
                break;
            }
        }
    }
    return neap_pipeline_run(pipeline, call->inputs, call->outputs, &fuzz_error);
}

static neap_status run_sliced(neap_pipeline *pipeline, const fuzz_call *reference, fuzz_call *call)
{
    neap_job *job = NULL;
    bool ended = false;
    neap_status status = neap_pipeline_begin(pipeline, reference->inputs, NULL, &job, &fuzz_error);
    for (int slice = 0; status == NEAP_OK && !ended; slice++) {
        status = slice < 1000 ? neap_job_step(job, 0, &ended, &fuzz_error)
                              : (ended = true, neap_job_wait(job, &fuzz_error));
    }
    for (size_t i = 0; status == NEAP_OK && i < neap_pipeline_port_count(pipeline, NEAP_OUTPUTS);
         i++) {
        call->outputs[i] = neap_tensor_retain(neap_job_output(job, i));
    }
    neap_job_release(job);
    return status;
}

static bool restore_own_snapshot(neap_pipeline *pipeline)
{
    size_t size;
    REQUIRE_OK(neap_pipeline_snapshot(pipeline, NULL, 0, &size, &fuzz_error));
    void *bytes = malloc(size);
    REQUIRE_OK(neap_pipeline_snapshot(pipeline, bytes, size, &size, &fuzz_error));
    REQUIRE_OK(neap_pipeline_reset(pipeline, &fuzz_error));
    bool is_restored =
        fuzz_within_limits(neap_pipeline_restore(pipeline, bytes, size, &fuzz_error));
    free(bytes);
    return is_restored;
}

static neap_status run_variant(manner how, neap_pipeline *pipeline, neap_graph *graph,
                               const fuzz_call *reference, fuzz_call *call)
{
    if (how == STRIDED) {
        return run_strided(pipeline, reference, call);
    }
    if (how == IN_PLACE) {
        return run_in_place(pipeline, reference, call);
    }
    if (how == SLICED) {
        return run_sliced(pipeline, reference, call);
    }
    if ((how == RESTORED && !restore_own_snapshot(pipeline)) ||
        (how == RELOADED &&
         !fuzz_within_limits(neap_pipeline_reload(pipeline, graph, &fuzz_error)))) {
        return neap_error_set(&fuzz_error, NEAP_ERROR_LIMIT, NULL, "a limit stopped the variant");
    }
    return neap_pipeline_run(pipeline, reference->inputs, call->outputs, &fuzz_error);
}

static void set_params(neap_pipeline *pipeline, uint64_t seed)
{
    static const double values[] = {0, 1, 2, 3, -1, 0.25, 700, 1e30, INFINITY, NAN};
    for (size_t i = 0; i < neap_pipeline_port_count(pipeline, NEAP_PARAMS); i++) {
        neap_arg value = neap_arg_float(PICK(&seed, values));
        fuzz_accepted(neap_pipeline_set_at(pipeline, i, &value, &fuzz_error));
    }
}

/* A plan for one shape checks constant indices even if nothing uses them, and a range does not. */
static bool has_bad_constant_index(neap_pipeline *pipeline, const fuzz_call *call)
{
    neap_spec specs[FUZZ_MOST_PORTS] = {0};
    for (size_t i = 0; i < FUZZ_MOST_PORTS && call->inputs[i]; i++) {
        specs[i] = *neap_tensor_spec(call->inputs[i]);
    }
    return call->status == NEAP_ERROR_RANGE &&
           neap_pipeline_prepare(pipeline, specs, NULL, NULL) == NEAP_ERROR_RANGE;
}

static void run_rounds(const variant *way, neap_pipeline *first, neap_pipeline *second,
                       neap_graph *graph, uint64_t seed)
{
    bool goes_on = true;
    for (int round = 0; goes_on && round < ROUNDS; round++) {
        fuzz_call reference = {0};
        fuzz_call call = {0};
        if (round == 1) {
            set_params(first, seed);
            set_params(second, seed);
        }
        goes_on = fuzz_make_inputs(&reference, first, round_seed(seed, round));
        if (goes_on) {
            fuzz_end_call(&reference, neap_pipeline_run(first, reference.inputs, reference.outputs,
                                                        &fuzz_error));
            goes_on = reference.status != NEAP_ERROR_LIMIT &&
                      !(way->manner == RANGED && has_bad_constant_index(first, &reference));
        }
        if (goes_on) {
            fuzz_end_call(&call, run_variant(way->manner, second, graph, &reference, &call));
            goes_on = fuzz_compare_calls(&reference, &call, way->name);
        }
        fuzz_release_call(&reference);
        fuzz_release_call(&call);
    }
}

void fuzz_run(fuzz_input input)
{
    neap_graph *graph = fuzz_load(input);
    if (!graph) {
        return;
    }
    uint64_t seed = fuzz_hash(0, neap_graph_name(graph), strlen(neap_graph_name(graph)));
    const variant *way = &PICK(&seed, variants);
    neap_graph *other = way->manner == SAVED ? fuzz_save_and_load(graph) : neap_graph_retain(graph);
    neap_pipeline *first = fuzz_compile(graph, FUZZ_CHECKED, way->reference_fusion);
    neap_pipeline *second = other ? fuzz_compile(other, way->machine, way->fusion) : NULL;
    if (first && second) {
        if (way->manner == RANGED) {
            prepare_range(second, seed);
        }
        run_rounds(way, first, second, graph, seed);
    }
    neap_advisories *advisories;
    if (first && way->manner == RESTORED &&
        fuzz_accepted(neap_pipeline_advisories(first, &advisories, &fuzz_error))) {
        neap_advisories_release(advisories);
    }
    neap_pipeline_release(first);
    neap_pipeline_release(second);
    neap_graph_release(other);
    neap_graph_release(graph);
}
