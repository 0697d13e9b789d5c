/* Joins neighbouring stages around a stencil, a reduction or a product, so that what passes between
 * them stays in the cache. */
#include "compile/order.h"

#include "compile/span.h"
#include "compile/survey.h"
#include "runtime/traffic.h"

enum { MOST_STAGES = 32 };

static bool is_inner(const np_stage_span *s, const np_buffer *buffer)
{
    return buffer->kind == NP_BUFFER_TEMPORARY && np_is_made_in(s, buffer) &&
           np_span_holds(s, buffer->last_reader);
}

typedef struct survey {
    const np_stage_span *s;
    bool reads_inside, feeds_inside, feeds_outside;
    int64_t row_bytes;
} survey;

static void survey_buffer(void *user, np_buffer *buffer, bool writes)
{
    survey *found = user;
    if (!writes) {
        found->reads_inside = found->reads_inside || np_is_made_in(found->s, buffer);
        return;
    }
    found->feeds_outside = found->feeds_outside || !is_inner(found->s, buffer);
    found->feeds_inside = found->feeds_inside || np_span_holds(found->s, buffer->last_reader);
    found->row_bytes += buffer->bytes / found->s->rows;
}

static survey survey_stage(const np_stage_span *s, size_t position)
{
    survey found = {s};
    np_stage_visit(s->stages[position], survey_buffer, &found);
    return found;
}

typedef struct grouping {
    const np_backend *backend;
    neap_fusion fusion;
    np_group_kind kind;
} grouping;

/* A row is the least that a task takes, so it must not read much more than it may keep. */
static bool has_long_rows(const grouping *g, const np_stage_span *s, const np_stage *stage)
{
    return g->kind == NP_GROUP_ROW && stage->kind == NP_REDUCE &&
           np_access_count(stage->operands) / s->rows > g->backend->row_bytes;
}

static np_apart why_unfit(const grouping *g, const np_stage_span *s)
{
    int64_t row_bytes = 0;
    for (size_t i = s->first; i < s->end; i++) {
        if (s->stages[i]->target != s->stages[s->first]->target) {
            return NP_APART_DEVICE;
        }
        if (!np_stage_fits(s, s->stages[i], g->kind)) {
            return NP_APART_ROWS;
        }
        if (has_long_rows(g, s, s->stages[i])) {
            return NP_APART_LONG_ROWS;
        }
        if (g->fusion == NEAP_FUSION_OFF && s->stages[i]->origin != s->stages[s->first]->origin) {
            return NP_APART_FUSION_OFF;
        }
        row_bytes += survey_stage(s, i).row_bytes;
    }
    if (s->end - s->first > MOST_STAGES) {
        return NP_APART_TOO_LARGE;
    }
    if (g->kind == NP_GROUP_BAND) {
        return g->backend->fuses_bands ? NP_NOT_APART : NP_APART_KERNEL;
    }
    return s->rows <= 1                        ? NP_APART_ONE_ROW
           : row_bytes > g->backend->row_bytes ? NP_APART_LONG_ROWS
                                               : NP_NOT_APART;
}

typedef struct refusal {
    const np_stage_span *s;
    np_apart apart;
} refusal;

static void mark_link(void *user, np_buffer *buffer, bool writes)
{
    const refusal *r = user;
    if (writes ? np_span_holds(r->s, buffer->last_reader) : np_is_made_in(r->s, buffer)) {
        buffer->apart = r->apart;
    }
}

/* Notes the reason on what passes between the span and a stage that stays out of it. */
static void refuse(const np_stage_span *s, size_t position, np_apart apart)
{
    const np_stage *stage = s->stages[position];
    if (stage->kind == NP_MAP || stage->kind == NP_REDUCE || stage->kind == NP_STENCIL) {
        np_stage_visit(stage, mark_link, &(refusal){s, apart});
    }
}

/* Takes in the stage just before or just after the span, if it fits. */
static bool widen(const grouping *g, np_stage_span *s, size_t position)
{
    np_stage_span wider = *s;
    wider.first -= position < s->first;
    wider.end += position >= s->end;
    np_apart apart = why_unfit(g, &wider);
    if (apart) {
        refuse(s, position, apart);
        return false;
    }
    *s = wider;
    return true;
}

/* Neighbouring bands both compute the rows between them, so only the stages after the last stencil
 * may write what outlives the step. Returns the first stage that breaks this, or the end. */
static size_t first_leak(const np_stage_span *s)
{
    size_t last_stencil = s->first;
    for (size_t i = s->first; i < s->end; i++) {
        const np_stage *stage = s->stages[i];
        if (stage->kind == NP_STENCIL && np_is_made_in(s, stage->operands[0].buffer)) {
            last_stencil = i;
        }
    }
    for (size_t i = s->first; i < last_stencil; i++) {
        /* What is read only outside, as one of two filters of an image may be, has no halo. */
        bool is_read_inside = false;
        for (size_t later = i + 1; later < s->end && !is_read_inside; later++) {
            np_stage_span just_this = {s->stages, i, i + 1, s->rows};
            is_read_inside = survey_stage(&just_this, later).reads_inside;
        }
        if (is_read_inside && survey_stage(s, i).feeds_outside) {
            return i;
        }
    }
    return s->end;
}

static np_stage_span grow(const grouping *g, np_stage_list stages, size_t free_from, size_t anchor)
{
    np_stage_span s = {stages.items, anchor, anchor + 1, stages.items[anchor]->result.shape[0]};
    while (s.first > free_from && widen(g, &s, s.first - 1)) {
    }
    if (s.first == free_from && free_from > 1 && stages.items[free_from - 2]->epilogue) {
        refuse(&s, free_from - 1, NP_APART_TAKEN);
    }
    while (s.end < stages.count && widen(g, &s, s.end)) {
    }
    for (;;) {
        size_t leak = first_leak(&s);
        if (leak < s.end) {
            refuse(&(np_stage_span){s.stages, leak + 1, SIZE_MAX}, leak, NP_APART_HALO);
        }
        if (leak < anchor) {
            s.first = leak + 1;
        } else if (leak < s.end) {
            s.end = leak + 1;
        } else if (s.end > anchor + 1 && !survey_stage(&s, s.end - 1).reads_inside) {
            s.end--;
        } else if (s.first < anchor && !survey_stage(&s, s.first).feeds_inside) {
            s.first++;
        } else {
            return s;
        }
    }
}

/* The stream that a map writes out while it reads `inner` for the last time, in just the same way.
 */
static np_buffer *heir_of(const np_stage_span *s, const np_buffer *inner)
{
    const np_loop_nest *nest = inner->last_reader->nest;
    for (int out = 0; nest && out < nest->program.stream_count; out++) {
        np_buffer *heir = nest->walks[out].buffer;
        bool fits = nest->program.streams[out].role == NP_STREAM_WRITE && !is_inner(s, heir) &&
                    heir->writers == 1 && heir->bytes == inner->bytes;
        for (int i = 0; fits && i < nest->program.stream_count; i++) {
            fits = nest->walks[i].buffer != inner || np_nest_walks_alike(nest, i, out);
        }
        if (fits) {
            return heir;
        }
    }
    return NULL;
}

/* Keeps an inner buffer in the rows of the result that it turns into. The result's cache misses
 * then overlap with the heavy work, and not with the light pass that finishes it. */
static bool move_into_result(const np_stage_span *s, const np_buffer *inner)
{
    np_buffer *heir = heir_of(s, inner);
    for (size_t at = s->first; heir && at < s->end; at++) {
        np_stage_replace(s->stages[at], inner, heir);
    }
    if (heir) {
        heir->writers++;
    }
    return heir;
}

typedef struct collector {
    const np_stage_span *s;
    np_region *region;
    NP_LIST(np_buffer *) inner;
} collector;

static void collect_inner(void *user, np_buffer *buffer, bool writes)
{
    collector *c = user;
    for (size_t i = 0; i < c->inner.count; i++) {
        writes = writes && c->inner.items[i] != buffer;
    }
    if (writes && is_inner(c->s, buffer)) {
        NP_PUSH(c->region, &c->inner, buffer);
    }
}

static void compile_group(np_sink *sink, const np_group *group)
{
    const np_stage *first = group->stages[0];
    sink->target = &sink->targets[first->target];
    if (first->kind == NP_TRANSFER) {
        np_compile_transfer(sink, first);
    } else if (first->kind == NP_WAIT) {
        np_compile_wait(sink);
    } else {
        sink->target->backend->compile(sink, group);
    }
}

static void compile_span(np_sink *sink, const np_stage_span *s, np_group_kind kind)
{
    collector c = {s, sink->work};
    for (size_t i = s->first; kind != NP_GROUP_SINGLE && i < s->end; i++) {
        np_stage_visit(s->stages[i], collect_inner, &c);
    }
    for (size_t i = c.inner.count; kind != NP_GROUP_BAND && i-- > 0;) {
        if (move_into_result(s, c.inner.items[i])) {
            c.inner.items[i] = c.inner.items[--c.inner.count];
        }
    }
    s->stages[s->first]->is_transient = kind == NP_GROUP_TILE && c.inner.count > 0;
    np_group group = {kind,    s->stages + s->first, (int)(s->end - s->first),
                      s->rows, c.inner.items,        (int)c.inner.count};
    const neap_site *outer = sink->trap->site;
    sink->trap->site = &sink->origin->site;
    const size_t first_step = sink->steps.count;
    compile_group(sink, &group);
    if (sink->survey) {
        np_survey_group(sink, &group, first_step);
    }
    sink->trap->site = outer;
}

/* The stages that can join this one, which is none where it starts no group. */
static np_stage_span group_around(grouping *g, np_stage_list stages, size_t free_from,
                                  size_t anchor)
{
    const np_stage *stage = stages.items[anchor];
    np_stage_span s = {stages.items, anchor, anchor, 1};
    if (stage->epilogue) {
        g->kind = NP_GROUP_TILE;
        s.end += 2;
    } else if (stage->kind == NP_STENCIL || stage->kind == NP_REDUCE) {
        g->kind = stage->kind == NP_STENCIL ? NP_GROUP_BAND : NP_GROUP_ROW;
        np_stage_span grown = grow(g, stages, free_from, anchor);
        s = stage->kind == NP_STENCIL || grown.end - grown.first > 1 ? grown : s;
    }
    return s;
}

static void compile_singly(np_sink *sink, const np_stage_span *s)
{
    for (size_t at = s->first; at < s->end; at++) {
        sink->origin = s->stages[at]->origin;
        compile_span(sink, &(np_stage_span){s->stages, at, at + 1, 1}, NP_GROUP_SINGLE);
    }
}

void np_compile_groups(np_stage_list stages, neap_fusion fusion, np_sink *sink)
{
    sink->traffic = sink->target_count > 1 ? NP_NEW(sink->keep, np_traffic, 1) : NULL;
    np_order_stages(stages, fusion, sink);
    size_t done = 0;
    for (size_t anchor = 0; anchor < stages.count; anchor++) {
        grouping g = {sink->targets[stages.items[anchor]->target].backend, fusion};
        np_stage_span s = group_around(&g, stages, done, anchor);
        if (s.end > s.first) {
            compile_singly(sink, &(np_stage_span){stages.items, done, s.first});
            sink->origin = stages.items[anchor]->origin;
            compile_span(sink, &s, g.kind);
            done = s.end;
            anchor = s.end - 1;
        }
    }
    compile_singly(sink, &(np_stage_span){stages.items, done, stages.count});
}
