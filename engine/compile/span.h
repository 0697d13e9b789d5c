/* Neighbouring stages that may become one step. */
#ifndef NP_COMPILE_SPAN_H
#define NP_COMPILE_SPAN_H

#include "runtime/stage.h"

/* The stages from `first` up to `end`, walked as this many rows. */
typedef struct np_stage_span {
    np_stage **stages;
    size_t first, end;
    int64_t rows;
} np_stage_span;

static inline bool np_span_holds(const np_stage_span *s, const np_stage *stage)
{
    return stage && stage->position >= s->first && stage->position < s->end;
}

static inline bool np_is_made_in(const np_stage_span *s, const np_buffer *buffer)
{
    return np_span_holds(s, buffer->last_writer);
}

/* Whether one of its stages can work on a few of its rows at a time. */
bool np_stage_fits(const np_stage_span *s, const np_stage *stage, np_group_kind kind);

#endif
