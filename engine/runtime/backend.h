/* The back end interface, and the sink that a back end compiles its stages into. */
#ifndef NP_RUNTIME_BACKEND_H
#define NP_RUNTIME_BACKEND_H

#include "base/context.h"
#include "runtime/stage.h"
#include "runtime/state.h"
#include "runtime/target.h"

/* A buffer that a step reads or writes. */
typedef struct np_use {
    np_buffer *buffer;
    int step;
    bool writes;

    /* Uses with the same tag above 0 walk their buffers alike, and read each element before they
     * write it, so within this step the two may share memory. */
    int tag;
} np_use;

/* Its functions raise on `trap`. */
typedef struct np_sink {
    const neap_context *context;
    np_trap *trap;
    np_region *keep;    /* lives as long as the plan: for a step's state and packed constants */
    np_region *lasting; /* for `compiled`, and what it leads to */
    np_region *work;    /* lives until the plan is made, as do stages, buffers and details */
    int threads;
    bool jit;

    /* A plan for a range is compiling its stages for another size, perhaps inside a run. Nothing
     * may then lock, make a system call or generate code. `keep` lasts until the next size. */
    bool is_resizing;
    const np_origin *origin;
    np_target *targets; /* the plan's */
    int target_count;
    np_target *target;          /* that is being compiled for */
    struct np_traffic *traffic; /* NULL for the CPU alone */
    void *backend_state;        /* the CPU's own, NULL at first */
    np_table compiled;          /* for the back end to find code that it has made already */
    const np_table *provenance; /* of constants; NULL where nothing is worth caching */
    const np_plan_state *states;
    struct np_plan_survey *survey; /* or NULL */
    NP_LIST(np_buffer *) buffers;
    NP_LIST(np_step) steps;
    NP_LIST(np_use) uses;
} np_sink;

/* An arena buffer that passes data between the steps of one stage, aligned to NP_ALIGNMENT. */
np_buffer *np_sink_temporary(np_sink *sink, int64_t bytes);

/* Each declares a use by the next step to be added, and gives the place to keep in its state. A
 * buffer that no step declares gets no memory. */
np_place np_sink_read(np_sink *sink, const np_access *access);
np_place np_sink_write(np_sink *sink, const np_access *access);
np_place np_sink_next_state(np_sink *sink, const np_access *state);
np_place np_sink_use(np_sink *sink, np_buffer *buffer, bool writes, int tag);

/* Raises if a plan for a range has not kept the elements of this constant. */
void np_sink_need_data(const np_sink *sink, const np_buffer *constant);

/* Steps run in the order added, each after the last has finished. */
void np_sink_add(np_sink *sink, const np_step *step);

/* For a back end on a device: the record in which the next step's code reports an index out of
 * range, and the code, above 0, that stands for a node there. */
np_place np_sink_fault_record(np_sink *sink);
int32_t np_sink_fault_code(np_sink *sink, const np_origin *origin);

/* A buffer on the device for bytes that lie in `keep`. It adds the step that sends them, so it
 * comes before the uses of the step that reads it. */
np_buffer *np_sink_table(np_sink *sink, const void *data, size_t bytes);

/* On a device, every buffer of a stage is in that device's memory when its steps run. Those steps
 * are `ordered`, have one task, and only queue their work: the plan does the copying and waiting.
 */
typedef struct np_backend {
    /* Why the device cannot compute a value that is no leaf and not empty, in words such as "it has
     * no f64"; or NULL if it can. Sizes may be expressions. The CPU has no such function. */
    const char *(*refusal)(const np_device *device, np_builder *b, const np_value *value);

    /* A back end that runs no scalar programs has this. It turns the values of that target into
     * NP_FOREIGN ones, and with `fuses` may merge several into one. */
    void (*gather)(np_builder *b, const np_target *target, int index, np_value *const *outputs,
                   size_t output_count, bool fuses);

    /* Fusion rules. A row group keeps its inner rows within `row_bytes`; 0 forbids such groups. */
    bool (*takes_strides)(const np_value *primitive, int operand, const np_access *access);
    int64_t row_bytes;
    int most_streams; /* of a map, per channel; 0 leaves it to fusion */
    bool fuses_bands;
    bool (*takes_epilogue)(const np_stage *stage); /* not asked of a foreign stage */

    void (*compile)(np_sink *sink, const np_group *group);

    /* Called once after the last group, before any step runs. Returns false if the steps that asked
     * for generated code must do without. It may be NULL. */
    bool (*finish)(np_sink *sink);
} np_backend;

#endif
