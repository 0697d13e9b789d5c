/* Loads and runs graphs that nothing is known about. */
#ifndef TESTS_FUZZ_GRAPHS_H
#define TESTS_FUZZ_GRAPHS_H

#include "fuzz/fuzz.h"

enum { FUZZ_MOST_PORTS = 12 };

/* Both give NULL for what is refused. Only a limit may refuse the second. */
neap_graph *fuzz_load(fuzz_input input);
neap_graph *fuzz_save_and_load(const neap_graph *graph);

/* NULL if it is refused, or has more than FUZZ_MOST_PORTS of a kind. */
neap_pipeline *fuzz_compile(neap_graph *graph, fuzz_machine machine, neap_fusion fusion);

/* The tensors of one run, and how it ended. */
typedef struct fuzz_call {
    neap_tensor *inputs[FUZZ_MOST_PORTS];
    neap_tensor *outputs[FUZZ_MOST_PORTS];
    neap_status status;
    char message[256];
} fuzz_call;

/* Specs that the inputs accept, one for each, with the open sizes and types decided by the seed. */
void fuzz_choose_specs(const neap_pipeline *pipeline, uint64_t seed, neap_spec *specs);

/* Fills the call with inputs of those specs. False if there is no room for them. */
bool fuzz_make_inputs(fuzz_call *call, const neap_pipeline *pipeline, uint64_t seed);

/* Records the status of a run. */
void fuzz_end_call(fuzz_call *call, neap_status status);

/* Fails unless both were refused, or gave the same outputs. False if a limit stopped either. */
bool fuzz_compare_calls(const fuzz_call *a, const fuzz_call *b, const char *what);

/* Runs both on the same inputs, and compares them in that way. */
bool fuzz_run_both(neap_pipeline *a, neap_pipeline *b, uint64_t seed, const char *what);

void fuzz_release_call(fuzz_call *call);

#endif
