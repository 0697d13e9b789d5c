/* Where a schedule's values live: in a few tiles of scratch that are used over and over, or in the
 * streams themselves. */
#include "backends/cpu/interpreter/homes.h"

#include "base/checked.h"

#define LEAST_TILE 64
#define MOST_TILE 1024

typedef struct value {
    np_action *maker; /* NULL unless that is a tile action */
    int last_use;
    int tile; /* -1 once it is free again */
} value;

typedef struct allocator {
    np_sink *sink;
    np_schedule *schedule;
    value *values;
    int *free_tiles;
    int free_count, tile_count;
    NP_LIST(np_hazard) hazards;
} allocator;

static void find_lifetimes(allocator *a)
{
    for (int i = 0; i < a->schedule->tile_action_count; i++) {
        np_action *action = &a->schedule->tile_actions[i];
        for (int k = 0; k < np_action_operands(action); k++) {
            a->values[action->operands[k]].last_use = i;
        }
        for (int c = 0; c < np_action_results(a->schedule, action); c++) {
            a->values[action->result + c] = (value){.maker = action, .last_use = i};
        }
    }
}

static void release(allocator *a, int number, int now)
{
    value *v = &a->values[number];
    if (v->maker && v->last_use == now && v->tile >= 0) {
        a->free_tiles[a->free_count++] = v->tile;
        v->tile = -1;
    }
}

static void release_operands(allocator *a, const np_action *action, int now)
{
    for (int k = 0; k < np_action_operands(action); k++) {
        release(a, action->operands[k], now);
    }
}

/* Leaves the number of each result's tile in `homes`. */
static void assign_tiles(allocator *a)
{
    for (int i = 0; i < a->schedule->tile_action_count; i++) {
        np_action *action = &a->schedule->tile_actions[i];
        int results = np_action_results(a->schedule, action);
        if (nk_lane_size(action->lane) == 4 && nk_lane_size(action->operand_lane) == 4) {
            release_operands(a, action, i);
        }
        for (int c = 0; c < results; c++) {
            int tile = a->free_count > 0 ? a->free_tiles[--a->free_count] : a->tile_count++;
            a->values[action->result + c].tile = tile;
            action->homes[c] = (size_t)tile;
        }
        release_operands(a, action, i);
        for (int c = 0; c < results; c++) {
            release(a, action->result + c, i);
        }
    }
}

/* Notes the streams that are still to be read, by a load or through a direct one's result, after
 * action `now` has written to `written`. */
static void note_hazards(allocator *a, int written, int now)
{
    for (int i = 0; i < a->schedule->tile_action_count; i++) {
        const np_action *load = &a->schedule->tile_actions[i];
        if (load->kind == NP_ACTION_LOAD &&
            (load->direct ? a->values[load->result].last_use : i) > now) {
            NP_PUSH(a->sink->keep, &a->hazards, (np_hazard){written, load->stream});
        }
    }
}

static void write_directly(allocator *a)
{
    np_action *actions = a->schedule->tile_actions;
    for (int i = 0; i < a->schedule->tile_action_count; i++) {
        if (actions[i].kind != NP_ACTION_STORE) {
            continue;
        }
        np_action *writer = &actions[i];
        np_action *maker = a->values[writer->operands[0]].maker;
        if (writer->direct && maker->kind <= NP_ACTION_MATHS_F64 && !maker->direct) {
            maker->direct = true;
            maker->stream = writer->stream;
            writer = maker;
        }
        note_hazards(a, writer->stream, (int)(writer - actions));
    }
    a->schedule->hazards = a->hazards.items;
    a->schedule->hazard_count = (int)a->hazards.count;
}

static int widest_lane(const np_schedule *schedule)
{
    for (int i = 0; i < schedule->tile_action_count; i++) {
        if (nk_lane_size(schedule->tile_actions[i].lane) == 8) {
            return 8;
        }
    }
    return 4;
}

/* The tiles get half of the first cache, and the streams the rest. */
static int64_t choose_tile(const allocator *a, int lane_size, np_map_hints hints)
{
    int64_t lanes =
        (int64_t)a->sink->context->cpu.cache_bytes[0] / 2 / ((a->tile_count + 1) * lane_size);
    lanes = lanes < MOST_TILE ? lanes : MOST_TILE;
    if (hints.elements > 0 && hints.elements < lanes) {
        lanes = hints.elements + LEAST_TILE - 1;
    }
    return lanes < LEAST_TILE ? LEAST_TILE : lanes / LEAST_TILE * LEAST_TILE;
}

static size_t place_row_values(np_schedule *schedule, size_t offset)
{
    for (int i = 0; i < schedule->row_action_count; i++) {
        np_action *action = &schedule->row_actions[i];
        bool fills_tile = action->kind == NP_ACTION_SPREAD && schedule->joins_rows;
        for (int c = 0; c < np_action_results(schedule, action); c++) {
            action->homes[c] = offset;
            offset += fills_tile
                          ? (size_t)schedule->tile * nk_lane_size(action->lane) + NP_ALIGNMENT
                          : NK_UNIFORM_BYTES;
        }
    }
    return offset;
}

size_t np_assign_homes(np_sink *sink, np_schedule *schedule, int value_count, np_map_hints hints)
{
    allocator a = {.sink = sink,
                   .schedule = schedule,
                   .values = NP_NEW(sink->work, value, value_count),
                   .free_tiles = NP_NEW(sink->work, int, value_count)};
    find_lifetimes(&a);
    assign_tiles(&a);
    write_directly(&a);

    int lane_size = widest_lane(schedule);
    schedule->tile = choose_tile(&a, lane_size, hints);
    schedule->joins_rows = 4 * hints.columns <= schedule->tile;
    size_t table = (size_t)np_round_up(value_count * (int64_t)sizeof(nk_operand), NP_ALIGNMENT);
    size_t first_tile = place_row_values(schedule, table);
    size_t tile_bytes = (size_t)schedule->tile * (size_t)lane_size;
    for (int i = 0; i < schedule->tile_action_count; i++) {
        for (int c = 0; c < NP_MAX_CHANNELS; c++) {
            size_t *home = &schedule->tile_actions[i].homes[c];
            *home = first_tile + *home * tile_bytes;
        }
    }
    return first_tile + (size_t)a.tile_count * tile_bytes;
}
