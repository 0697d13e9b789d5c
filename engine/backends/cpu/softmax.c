#include "backends/cpu/softmax.h"

#include "ir/reduce.h"

#include <string.h>

/* Over short rows, the reciprocals of the totals are a stage of their own, before the scaling. */
enum { MAXIMA, POWERS, TOTALS, FACTORS, MOST_STAGES = FACTORS + 2 };
enum { ONE_BITS = 0x3F800000 };

static const np_reduce_details joined = {NP_REDUCE_MAX};

bool np_is_softmax(const np_stage *stage)
{
    return stage->details == &joined;
}

static bool reduces_rows(const np_stage *stage, np_reduction reduction)
{
    return stage->kind == NP_REDUCE && stage->result.type == NEAP_F32 &&
           stage->result.shape[2] == 1 &&
           ((const np_reduce_details *)stage->details)->reduction == reduction;
}

/* A map over the rows of a reduction's operand. */
typedef struct row_map {
    const np_loop_nest *nest;
    const np_access *rows;
} row_map;

/* The operand, if the instruction is one of that opcode. */
static const np_instruction *operand_of(const row_map *m, const np_instruction *instruction,
                                        nk_opcode opcode, int operand)
{
    return instruction && instruction->opcode == opcode
               ? &m->nest->program.instructions[instruction->operands[operand]]
               : NULL;
}

/* Whether an instruction moves through the tensor in order: by element, or else by row. */
static bool walks(const row_map *m, const np_instruction *instruction, nk_opcode opcode,
                  const np_access *tensor, bool by_element)
{
    if (!instruction || instruction->opcode != opcode) {
        return false;
    }
    const np_loop_nest *nest = m->nest;
    const np_stream *stream = &nest->program.streams[instruction->stream];
    const np_walk *walk = &nest->walks[instruction->stream];
    bool fits = stream->storage == NK_F32 && stream->channels == 1 &&
                walk->buffer == tensor->buffer && walk->offset == tensor->offset &&
                (by_element || nest->extents[nest->depth - 1] == m->rows->shape[1]);
    int64_t stride = by_element;
    for (int loop = nest->depth - 1; loop >= 0; loop--) {
        fits = fits && (nest->extents[loop] == 1 || walk->strides[loop] == stride);
        stride = stride ? stride * nest->extents[loop] : 1;
    }
    return fits;
}

/* The only store of a map that has so many instructions. */
static const np_instruction *store_of(const row_map *m, int instructions)
{
    const np_loop_nest *nest = m->nest;
    bool fits = nest && nest->program.instruction_count == instructions &&
                np_nest_iterations(nest) == np_access_count(m->rows);
    return fits ? &nest->program.instructions[instructions - 1] : NULL;
}

/* powers = decay(x - maximum) */
static bool takes_powers(np_stage *const *stages)
{
    const row_map m = {stages[POWERS]->nest, stages[MAXIMA]->operands};
    const np_instruction *store = store_of(&m, 5);
    const np_instruction *gap = operand_of(&m, operand_of(&m, store, NK_STORE, 0), NK_DECAY, 0);
    return memcmp(m.rows->shape, stages[TOTALS]->operands->shape, 2 * sizeof(int64_t)) == 0 &&
           walks(&m, store, NK_STORE, stages[TOTALS]->operands, true) &&
           walks(&m, operand_of(&m, gap, NK_SUB, 0), NK_LOAD, m.rows, true) &&
           walks(&m, operand_of(&m, gap, NK_SUB, 1), NK_LOAD, &stages[MAXIMA]->result, false);
}

static bool is_reciprocal(const row_map *m, const np_instruction *value, const np_access *totals,
                          bool by_element)
{
    const np_instruction *one = operand_of(m, value, NK_DIV, 0);
    return one && one->opcode == NK_CONSTANT && one->immediate == ONE_BITS &&
           walks(m, operand_of(m, value, NK_DIV, 1), NK_LOAD, totals, by_element);
}

/* Whether it fills a tensor like the rows, which it gives. */
static bool stores_all(const row_map *m, const np_instruction *store, np_access *stored)
{
    *stored = *m->rows;
    stored->buffer = store ? m->nest->walks[store->stream].buffer : NULL;
    return walks(m, store, NK_STORE, stored, true);
}

/* factors = 1 / totals */
static bool takes_factors(np_stage *const *stages, np_access *factors)
{
    const row_map m = {stages[FACTORS]->nest, &stages[TOTALS]->result};
    const np_instruction *store = store_of(&m, 4);
    return stores_all(&m, store, factors) &&
           is_reciprocal(&m, operand_of(&m, store, NK_STORE, 0), m.rows, true);
}

/* result = powers * factors, which are 1 / totals where there are none */
static bool scales_powers(const np_stage *scaling, const np_stage *totals, const np_access *factors,
                          np_access *result)
{
    const row_map m = {scaling->nest, totals->operands};
    const np_instruction *store = store_of(&m, factors ? 4 : 6);
    const np_instruction *product = operand_of(&m, store, NK_STORE, 0);
    const np_instruction *factor = operand_of(&m, product, NK_MUL, 1);
    return stores_all(&m, store, result) &&
           walks(&m, operand_of(&m, product, NK_MUL, 0), NK_LOAD, m.rows, true) &&
           (factors ? walks(&m, factor, NK_LOAD, factors, false)
                    : is_reciprocal(&m, factor, &totals->result, false));
}

/* Moves the buffer past the end of the group's inner ones, unless a later stage needs it. */
static bool drop_inner(np_group *group, np_buffer *buffer, const np_stage *last_reader)
{
    for (int i = 0; i < group->inner_count && buffer->last_reader == last_reader; i++) {
        if (group->inner[i] == buffer) {
            group->inner[i] = group->inner[--group->inner_count];
            group->inner[group->inner_count] = buffer;
            return true;
        }
    }
    return false;
}

/* Returns how many of the `count` stages are a softmax, which is 0 unless it has dropped all that
 * passes between them. The powers may lie in the result. */
static int take_softmax(np_group *group, np_stage *const *stages, int count, np_access *result)
{
    if (count <= FACTORS || !reduces_rows(stages[MAXIMA], NP_REDUCE_MAX) ||
        !reduces_rows(stages[TOTALS], NP_REDUCE_SUM) || !takes_powers(stages)) {
        return 0;
    }
    np_access factors;
    const bool has_factors = count >= MOST_STAGES && takes_factors(stages, &factors);
    const np_stage *scaling = stages[FACTORS + has_factors];
    np_buffer *powers = stages[TOTALS]->operands->buffer;
    np_group rest = *group;
    if (!scales_powers(scaling, stages[TOTALS], has_factors ? &factors : NULL, result) ||
        !drop_inner(&rest, stages[MAXIMA]->result.buffer, stages[POWERS]) ||
        !drop_inner(&rest, stages[TOTALS]->result.buffer, stages[FACTORS]) ||
        (has_factors && !drop_inner(&rest, factors.buffer, scaling)) ||
        (powers != result->buffer && !drop_inner(&rest, powers, scaling))) {
        return 0;
    }
    *group = rest;
    return FACTORS + has_factors + 1;
}

np_group np_join_softmaxes(np_region *region, const np_group *group)
{
    np_group made = *group;
    made.stages = NP_NEW(region, np_stage *, group->stage_count);
    made.stage_count = 0;
    made.inner = np_region_copy(region, group->inner, (size_t)group->inner_count * sizeof(void *));
    for (int i = 0; i < group->stage_count; i++) {
        np_stage *stage = group->stages[i];
        np_access result;
        const int taken = take_softmax(&made, group->stages + i, group->stage_count - i, &result);
        if (taken > 0) {
            stage = np_region_copy(region, stage, sizeof *stage);
            stage->details = &joined;
            stage->result = result;
            i += taken - 1;
        }
        made.stages[made.stage_count++] = stage;
    }
    return made;
}
