#include "compile/survey.h"

#include "compile/affine.h"

np_plan_survey *np_survey_begin(np_planner *planner)
{
    np_plan_survey *survey = NP_NEW(&planner->plan->region, np_plan_survey, 1);
    survey->values = NP_NEW(&planner->plan->region, np_value_note, planner->recipe->value_count);
    survey->is_unfused = planner->recipe->fusion == NEAP_FUSION_OFF;
    return survey;
}

void np_survey_node(np_plan_survey *survey, const np_node *node, size_t first,
                    np_value *const *values)
{
    for (size_t i = 0; i < node->results.count; i++) {
        size_t index = node->results.items[i]->index;
        np_value *value = values[index];
        survey->values[index] =
            (np_value_note){value->type, value->shape,
                            .is_worked = np_under_views(value)->id >= first, .value = value};
    }
}

void np_survey_lowered(np_planner *planner, const np_builder *b)
{
    bool *varies = NP_NEW(b->region, bool, b->values.count);
    for (size_t id = 0; id < b->values.count; id++) {
        const np_value *value = b->values.items[id];
        varies[id] =
            value->kind == NP_CALLBACK || (np_is_leaf(value) && value->kind != NP_CONSTANT);
        for (int i = 0; i < value->operand_count; i++) {
            varies[id] = varies[id] || varies[value->operands[i]->id];
        }
    }
    for (size_t i = 0; i < planner->recipe->value_count; i++) {
        np_value_note *note = &planner->plan->survey->values[i];
        note->varies = note->value && varies[note->value->id];
    }
}

static bool is_alive(const np_builder *b, const np_value *value)
{
    return value->id < b->values.count && b->values.items[value->id] == value;
}

/* A pass leaves each value that it drops pointing at what stands for it. */
static const np_origin *maker_of(const np_builder *b, np_value *value)
{
    for (size_t hops = 0; value && hops <= b->values.count; hops++) {
        if (value->kind != NP_VIEW && is_alive(b, value)) {
            return value->origin;
        }
        bool is_replaced = value->replacement && value->replacement != value;
        value = is_replaced              ? value->replacement
                : value->kind == NP_VIEW ? value->operands[0]
                                         : NULL;
    }
    return NULL;
}

void np_survey_passes(np_planner *planner, const np_builder *b)
{
    for (size_t i = 0; i < planner->recipe->value_count; i++) {
        np_value_note *note = &planner->plan->survey->values[i];
        note->maker = maker_of(b, note->value);
        note->value = NULL;
    }
}

static double bytes_used(const np_sink *sink, size_t step)
{
    double bytes = 0;
    for (size_t i = sink->uses.count; i-- > 0 && (size_t)sink->uses.items[i].step >= step;) {
        const np_use *use = &sink->uses.items[i];
        bytes += (size_t)use->step == step ? (double)use->buffer->bytes : 0;
    }
    return bytes;
}

static void add_origins(np_region *region, np_step_note *note, const np_stage *stage)
{
    NP_PUSH(region, &note->origins, stage->origin);
    for (size_t i = 0; i < stage->members.count; i++) {
        NP_PUSH(region, &note->origins, stage->members.items[i]);
    }
}

/* The group's work counts for its heaviest step. The others only move data for that one. */
void np_survey_group(np_sink *sink, const np_group *group, size_t first)
{
    np_plan_survey *survey = sink->survey;
    size_t heaviest = first;
    for (size_t step = first; step < sink->steps.count; step++) {
        if (sink->steps.items[step].cycles >= sink->steps.items[heaviest].cycles) {
            heaviest = step;
        }
    }
    survey->steps.count = first; /* a range is scheduled again for each size */
    for (size_t step = first; step < sink->steps.count; step++) {
        np_step_note note = {.kind = group->stages[0]->kind, .group = first};
        note.work = step == heaviest ? np_group_work(group, sink->work)
                                     : (np_work_done){bytes_used(sink, step)};
        const bool is_last = step + 1 == sink->steps.count;
        for (int i = 0; i < (is_last ? group->stage_count : 1); i++) {
            add_origins(sink->lasting, &note, group->stages[i]);
        }
        NP_PUSH(sink->lasting, &survey->steps, note);
    }
}

static np_apart apart_anyway(const np_sink *sink, const np_step_note *note)
{
    const np_plan_survey *survey = sink->survey;
    const np_step_note *other = &survey->steps.items[note->neighbour];
    if (note->group == other->group) {
        return NP_APART_PHASE;
    }
    if (note->kind == NP_CALLBACK || other->kind == NP_CALLBACK) {
        return NP_APART_CALLBACK;
    }
    if (note->kind == NP_CHECK || other->kind == NP_CHECK) {
        return NP_APART_CHECK;
    }
    if (note->passed == sink->steps.items[note->neighbour].origin &&
        note->apart != NP_APART_LONG_ROWS) {
        return NP_APART_PHASE;
    }
    if (survey->is_unfused) {
        return NP_APART_FUSION_OFF;
    }
    /* Grouping gives a reason of its own for any next step that could have joined. */
    return note->apart == NP_APART_ORDER && other == note + 1 ? NP_APART_WHOLE : note->apart;
}

static void find_neighbours(np_plan_survey *survey, const np_sink *sink)
{
    np_step_note *steps = survey->steps.items;
    size_t *next_reader = NP_NEW(sink->work, size_t, sink->buffers.count);
    for (size_t i = sink->uses.count; i-- > 0;) {
        const np_use *use = &sink->uses.items[i];
        const size_t step = (size_t)use->step, reader = next_reader[use->buffer->slot];
        np_step_note *note = &steps[step];
        if (use->writes && reader > step && (!note->neighbour || reader <= note->neighbour)) {
            note->neighbour = reader;
            note->apart = use->buffer->apart ? use->buffer->apart : NP_APART_WHOLE;
            note->passed = use->buffer->origin;
        }
        bool ends_step = i == 0 || sink->uses.items[i - 1].step != use->step;
        for (; ends_step && use < sink->uses.items + sink->uses.count && (size_t)use->step == step;
             use++) {
            next_reader[use->buffer->slot] = use->writes ? next_reader[use->buffer->slot] : step;
        }
    }
    for (size_t step = 0; step < survey->steps.count; step++) {
        np_step_note *note = &steps[step];
        if (step + 1 == survey->steps.count) {
            note->neighbour = SIZE_MAX;
        } else if (note->neighbour) {
            note->apart = apart_anyway(sink, note);
        } else {
            note->neighbour = step + 1;
            note->apart = steps[step + 1].group == note->group ? NP_APART_PHASE
                          : note->kind == NP_CHECK             ? NP_APART_CHECK
                                                               : NP_APART_INDEPENDENT;
        }
    }
}

static void note_buffers(np_plan_survey *survey, const np_plan *plan, const np_sink *sink)
{
    np_buffer_note *by_slot = NP_NEW(sink->work, np_buffer_note, sink->buffers.count);
    for (size_t i = 0; i < sink->uses.count; i++) {
        const np_buffer *buffer = sink->uses.items[i].buffer;
        const size_t step = (size_t)sink->uses.items[i].step;
        np_buffer_note *note = &by_slot[buffer->slot];
        if (!note->bytes) {
            *note = (np_buffer_note){.bytes = (size_t)buffer->most_bytes,
                                     .first_step = step,
                                     .origin = buffer->origin ? buffer->origin
                                                              : plan->steps[step].origin};
        }
        /* The rows for a history wait for the commit. */
        note->last_step = buffer->kind == NP_BUFFER_STATE ? plan->step_count - 1 : step;
    }
    survey->buffers.count = 0;
    for (size_t i = 0; i < plan->placements.count; i++) {
        np_buffer_note note = by_slot[plan->placements.items[i].slot];
        note.offset = plan->placements.items[i].offset;
        if (note.bytes) {
            NP_PUSH(sink->lasting, &survey->buffers, note);
        }
    }
}

/* A buffer may be written in parts, by several steps. */
static void find_reads(np_plan_survey *survey, const np_sink *sink)
{
    typedef NP_LIST(size_t) step_list;
    step_list *writers = NP_NEW(sink->work, step_list, sink->buffers.count);
    size_t *last_reader = NP_NEW(sink->work, size_t, survey->steps.count);
    for (size_t i = 0; i < sink->uses.count; i++) {
        const np_use *use = &sink->uses.items[i];
        const size_t step = (size_t)use->step;
        step_list *own = &writers[use->buffer->slot];
        for (size_t j = 0; !use->writes && j < own->count; j++) {
            const size_t writer = own->items[j];
            if (writer < step && last_reader[writer] != step) {
                last_reader[writer] = step;
                NP_PUSH(sink->lasting, &survey->steps.items[step].reads, writer);
            }
        }
        if (use->writes) {
            NP_PUSH(sink->work, own, step);
        }
    }
}

void np_survey_memory(const np_plan *plan, const np_sink *sink)
{
    sink->survey->steps.count = plan->step_count;
    find_neighbours(sink->survey, sink);
    find_reads(sink->survey, sink);
    note_buffers(sink->survey, plan, sink);
}
