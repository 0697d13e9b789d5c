/* A loop nest made runnable, alone or as part of a row or band step. */
#ifndef NP_BACKENDS_CPU_MAP_H
#define NP_BACKENDS_CPU_MAP_H

#include "backends/cpu/map_code.h"

/* In bytes, or for a counter in positions. */
typedef struct np_map_stream {
    int slot; /* -1 for a counter */
    int64_t offset;
    int64_t strides[NP_MAX_LOOPS];
} np_map_stream;

typedef struct np_map {
    const np_map_code *code; /* shared by the plan's equal programs */
    int depth;
    int stream_count;
    int64_t extents[NP_MAX_LOOPS];
    int64_t iterations;
    np_map_stream *streams;
} np_map;

/* Adds the map's cost and traits to `step`, but declares no use of a buffer. It fills in the
 * sizes of `hints`. */
np_map *np_map_create(np_sink *sink, const np_loop_nest *nest, np_map_hints hints, np_step *step);

/* The part of that which finds or makes the code. */
const np_map_code *np_map_choose_code(np_sink *sink, const np_loop_nest *nest, np_map_hints hints,
                                      np_step *step);

/* Where a stream starts in this run, as an integer. */
static inline int64_t np_map_base(const np_map_stream *stream, const np_task *task)
{
    return stream->offset + (stream->slot < 0 ? 0 : (int64_t)(intptr_t)task->slots[stream->slot]);
}

/* Runs the iterations from `first` up to `end`, from one base per stream. */
void np_map_run(const np_map *map, const int64_t *bases, int64_t first, int64_t end, char *scratch,
                np_fault *fault);

/* Each adds one step. The second does only if the nest reads a transposed operand. */
void np_compile_map(np_sink *sink, const np_loop_nest *nest);
bool np_try_crossed_map(np_sink *sink, const np_loop_nest *nest);

#endif
