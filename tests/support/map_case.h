/* Scalar programs for tests: made by hand or at random, and checked against a plain evaluation. */
#ifndef TESTS_SUPPORT_MAP_CASE_H
#define TESTS_SUPPORT_MAP_CASE_H

#include "backends/cpu/map_code.h"
#include "support/test.h"

#define MAP_CASE_INSTRUCTIONS (6 * NP_MAX_STREAMS)

/* A program, and a block to run it on. Begin with zeros, `rows` and `columns`. */
typedef struct map_case {
    int64_t rows, columns;
    np_instruction instructions[MAP_CASE_INSTRUCTIONS];
    int instruction_count;
    np_stream streams[NP_MAX_STREAMS];
    int64_t row_strides[NP_MAX_STREAMS]; /* in elements */
    int overwrites[NP_MAX_STREAMS];      /* 1 + the read stream whose memory a written one is */
    int stream_count;
} map_case;

/* Each returns the number of what it added. Rows lie end to end until `row_strides` is changed. */
int case_stream(map_case *c, np_stream_role role, nk_storage storage, int64_t stride, int channels);
int case_add(map_case *c, np_instruction instruction);
int case_load(map_case *c, int stream, int channel);
int case_constant(map_case *c, nk_lane lane, double value);
int case_apply(map_case *c, nk_opcode opcode, nk_lane lane, int a, int b, int third);
void case_store(map_case *c, int stream, int channel, int value);

np_program case_program(const map_case *c);

/* As many streams as a program can have, all alive at once. */
void crowded_case(map_case *c, int64_t rows, int64_t columns);

/* `lanes` is 2 for f32 and i32, or 4 for all. */
void random_case(map_case *c, uint64_t *seed, int lanes, int operations);

/* Bits for an element: often a value at which some opcode has an edge. */
uint64_t random_element(uint64_t *seed, nk_storage storage);

/* Runs the block one element at a time. Returns whether an index was out of range. */
bool evaluate_case(const map_case *c, const np_stream_cursor *cursors);

/* Runs `code` on random data beside guard pages, and fails unless all memory ends up as
 * evaluate_case() leaves it. */
void check_case(const map_case *c, const np_map_code *code, uint64_t seed);

/* A sink on its own context. */
typedef struct test_sink {
    np_sink sink;
    neap_context *context;
    np_trap trap;
    np_region keep, work;
} test_sink;

/* False if this machine cannot run `isa`. */
bool open_sink(test_sink *t, nk_isa isa);
void clear_sink(test_sink *t);
void close_sink(test_sink *t);

#endif
