/* The targets take turns, beginning with the CPU, and each stage runs in the first turn that its
 * operands allow. Partitions therefore form no cycle, and a device is waited for as seldom as can
 * be. A buffer is copied at most once to each target that reads it. */
#include "compile/partitioner.h"

#include "base/transfer.h"
#include "compile/order.h"

typedef struct whereabouts {
    np_buffer *copies[NP_MAX_TARGETS];
    const np_stage *last_writer;
    int home;
    size_t turn;      /* of its last writer */
    unsigned readers; /* a bit for each target */
} whereabouts;

typedef struct partitioner {
    np_planner *planner;
    np_sink *sink;
    whereabouts *buffers; /* by slot, of those that fusion made */
    size_t buffer_count;
    np_stage_list stages;
    np_stage *stage; /* that is being visited */
    size_t turn;
} partitioner;

static void follow_writer(void *user, np_buffer *buffer, bool writes)
{
    partitioner *p = user;
    const whereabouts *w = &p->buffers[buffer->slot];
    const size_t count = (size_t)p->sink->target_count;
    const size_t turn = w->turn + (count + (size_t)p->stage->target - w->turn % count) % count;
    p->turn = turn > p->turn ? turn : p->turn;
    (void)writes;
}

static void note_use(void *user, np_buffer *buffer, bool writes)
{
    const partitioner *p = user;
    whereabouts *w = &p->buffers[buffer->slot];
    if (writes) {
        w->last_writer = p->stage;
        w->home = p->stage->target;
        w->turn = p->turn;
    } else {
        w->readers |= 1U << p->stage->target;
    }
}

/* The stages of each turn, in their old order. */
static np_stage_list *deal_out(partitioner *p, np_stage_list stages, size_t *turn_count)
{
    np_region *work = p->sink->work;
    NP_LIST(np_stage_list) turns = {0};
    for (size_t i = 0; i < stages.count; i++) {
        p->stage = stages.items[i];
        p->turn = (size_t)p->stage->target;
        np_stage_visit(p->stage, follow_writer, p);
        np_stage_visit(p->stage, note_use, p);
        while (turns.count <= p->turn) {
            NP_PUSH(work, &turns, (np_stage_list){0});
        }
        NP_PUSH(work, &turns.items[p->turn], p->stage);
    }
    *turn_count = turns.count;
    return turns.items;
}

static np_stage *add_stage(partitioner *p, np_primitive kind, const np_origin *origin)
{
    np_stage *stage = NP_NEW(p->sink->work, np_stage, 1);
    *stage = (np_stage){kind, origin, .target = p->stage->target};
    NP_PUSH(p->sink->work, &p->stages, stage);
    return stage;
}

static np_access bytes_of(np_buffer *buffer)
{
    return (np_access){buffer, NEAP_U8, 1, {buffer->bytes}, {1}};
}

static const np_origin *origin_of(const partitioner *p, const np_buffer *buffer)
{
    const np_port_list *ports = p->planner->recipe->ports;
    if (buffer->kind == NP_BUFFER_INPUT || (buffer->kind == NP_BUFFER_PARAM && !buffer->sizes)) {
        const neap_port_kind kind = buffer->kind == NP_BUFFER_INPUT ? NEAP_INPUTS : NEAP_PARAMS;
        return &ports[kind].items[buffer->port]->value->node->origin;
    }
    return buffer->origin ? buffer->origin : p->stage->origin;
}

static void add_transfer(partitioner *p, np_buffer *buffer, np_buffer *from, np_buffer *to)
{
    np_region *work = p->sink->work;
    const np_access operand = bytes_of(from);
    const int64_t partition = (int64_t)p->planner->plan->partitions.count - 1;
    np_stage *stage = add_stage(p, NP_TRANSFER, origin_of(p, buffer));
    stage->operands = np_region_copy(work, &operand, sizeof operand);
    stage->operand_count = 1;
    stage->result = bytes_of(to);
    stage->details = np_region_copy(work, &partition, stage->details_size = sizeof partition);
}

static np_buffer *add_copy(partitioner *p, np_buffer *buffer, int target)
{
    np_buffer *copy = np_sink_temporary(p->sink, buffer->most_bytes);
    copy->bytes = buffer->bytes;
    copy->target = target;
    copy->origin = buffer->origin;
    copy->apart = NP_APART_DEVICE;
    if (buffer->kind == NP_BUFFER_CONSTANT || buffer->kind == NP_BUFFER_PARAM) {
        copy->kind = buffer->kind;
        copy->data = buffer->data;
    }
    return p->buffers[buffer->slot].copies[target] = copy;
}

static bool has_route(const partitioner *p, int from, int to)
{
    return from && to && np_route_find(p->sink->targets[from].device, p->sink->targets[to].device);
}

/* A port's own buffer is the CPU's, wherever it is written. */
static void give_home(partitioner *p, np_buffer *buffer)
{
    whereabouts *w = &p->buffers[buffer->slot];
    buffer->target = buffer->kind == NP_BUFFER_TEMPORARY ? w->home : 0;
    w->copies[buffer->target] = buffer;
    if (buffer->target != w->home) {
        add_copy(p, buffer, w->home);
    }
}

static void bring_in(void *user, np_buffer *buffer, bool writes)
{
    partitioner *p = user;
    const whereabouts *w = &p->buffers[buffer->slot];
    const int target = p->stage->target;
    if (writes || w->copies[target]) {
        return;
    }
    np_buffer *copy = add_copy(p, buffer, target);
    if (buffer->kind != NP_BUFFER_CONSTANT) {
        add_transfer(p, buffer, w->copies[has_route(p, w->home, target) ? w->home : 0], copy);
    }
}

static void send_out(void *user, np_buffer *buffer, bool writes)
{
    partitioner *p = user;
    whereabouts *w = &p->buffers[buffer->slot];
    if (!writes || w->last_writer != p->stage) {
        return;
    }
    w->last_writer = NULL;
    bool is_needed = buffer->target == 0;
    for (int target = 0; target < p->sink->target_count; target++) {
        is_needed |=
            w->readers >> target & 1 && target != w->home && !has_route(p, w->home, target);
    }
    if (is_needed) {
        buffer->apart = w->copies[w->home]->apart = NP_APART_DEVICE;
        add_transfer(p, buffer, w->copies[w->home],
                     w->copies[0] ? w->copies[0] : add_copy(p, buffer, 0));
    }
}

static void use_local_copy(void *user, np_buffer *buffer, bool writes)
{
    const partitioner *p = user;
    if ((size_t)buffer->slot < p->buffer_count) {
        np_stage_replace(p->stage, buffer, p->buffers[buffer->slot].copies[p->stage->target]);
    }
    (void)writes;
}

static void list_node(partitioner *p, const np_origin *origin)
{
    np_plan *plan = p->planner->plan;
    np_verdict *verdict = np_verdict_of(p->planner, origin);
    if (verdict->latest != plan->partitions.count) {
        verdict->latest = plan->partitions.count;
        NP_PUSH(&plan->region, &plan->partitions.items[verdict->latest - 1].nodes, verdict);
    }
}

static void visit_all(partitioner *p, np_stage_list stages,
                      void (*visit)(void *user, np_buffer *buffer, bool writes))
{
    for (size_t i = 0; i < stages.count; i++) {
        np_stage_visit(p->stage = stages.items[i], visit, p);
    }
}

/* A device's time shows in the wait, so that is put down to the node with the most work. */
static const np_origin *heaviest_node(const np_partition *partition)
{
    const np_verdict *heaviest = partition->nodes.items[0];
    for (size_t i = 1; i < partition->nodes.count; i++) {
        const np_verdict *node = partition->nodes.items[i];
        heaviest = node->cpu_ns > heaviest->cpu_ns ? node : heaviest;
    }
    return heaviest->origin;
}

static void add_partition(partitioner *p, np_stage_list stages)
{
    np_plan *plan = p->planner->plan;
    const int target = stages.items[0]->target;
    NP_PUSH(&plan->region, &plan->partitions, (np_partition){&p->sink->targets[target]});
    visit_all(p, stages, bring_in);
    for (size_t i = 0; i < stages.count; i++) {
        np_stage *stage = stages.items[i];
        NP_PUSH(p->sink->work, &p->stages, stage);
        for (size_t member = stage->members.count; member-- > 0;) {
            list_node(p, stage->members.items[member]);
        }
        list_node(p, stage->origin);
    }
    if (target != 0) {
        visit_all(p, stages, send_out);
        add_stage(p, NP_WAIT, heaviest_node(&plan->partitions.items[plan->partitions.count - 1]));
    }
    visit_all(p, stages, use_local_copy);
}

np_stage_list np_partition_stages(np_planner *planner, np_stage_list stages, np_sink *sink)
{
    const size_t buffer_count = sink->buffers.count;
    partitioner p = {planner, sink, NP_NEW(sink->work, whereabouts, buffer_count), buffer_count};
    np_put_steady_first(stages, sink->work);
    size_t turn_count;
    const np_stage_list *turns = deal_out(&p, stages, &turn_count);
    for (size_t slot = 0; slot < buffer_count; slot++) {
        give_home(&p, sink->buffers.items[slot]);
    }
    for (size_t turn = 0; turn < turn_count; turn++) {
        if (turns[turn].count > 0) {
            add_partition(&p, turns[turn]);
        }
    }
    return p.stages;
}
