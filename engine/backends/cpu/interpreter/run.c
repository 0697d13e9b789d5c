/* Runs a schedule over a block. */
#include "backends/cpu/interpreter/schedule.h"

#include "kernels/fetch.h"
#include <string.h>

typedef struct walk {
    const np_schedule *schedule;
    const np_map_call *call;
    nk_operand *values;
    uint64_t moving; /* the streams that differ from row to row */
    bool direct;
    int64_t row, column; /* where the tile begins */
    int64_t rows, columns;
} walk;

static int64_t offset_in(const walk *w, int stream)
{
    return w->row * w->call->streams[stream].row_step +
           w->column * w->schedule->streams[stream].column_bytes;
}

static char *address_in(const walk *w, int stream)
{
    return w->call->streams[stream].at.address + offset_in(w, stream);
}

/* Whether the tile's rows follow one another in the stream as its columns do. */
static bool is_one_run(const walk *w, int stream)
{
    return w->rows == 1 || w->call->streams[stream].row_step ==
                               w->columns * w->schedule->streams[stream].column_bytes;
}

static void *claim(const walk *w, const np_action *action, int channel)
{
    void *home = w->call->scratch + action->homes[channel];
    w->values[action->result + channel] = (nk_operand){home, 1};
    return home;
}

static inline void *claim_result(const walk *w, const np_action *action)
{
    if (action->direct && w->direct && is_one_run(w, action->stream)) {
        void *address = address_in(w, action->stream);
        w->values[action->result] = (nk_operand){address, 1};
        return address;
    }
    return claim(w, action, 0);
}

static void repeat_first_row(const walk *w, char *lanes, int64_t row_bytes)
{
    for (int64_t done = 1; done < w->rows; done *= 2) {
        int64_t rows = done < w->rows - done ? done : w->rows - done;
        memcpy(lanes + done * row_bytes, lanes, (size_t)(rows * row_bytes));
    }
}

static __attribute__((noinline)) void transfer(const walk *w, const np_action *action, void **lanes)
{
    const np_tile_stream *stream = &w->schedule->streams[action->stream];
    char *memory = address_in(w, action->stream);
    if (is_one_run(w, action->stream)) {
        action->kernel.transfer(lanes, memory, stream->stride, stream->channels,
                                w->rows * w->columns);
        return;
    }
    int64_t row_step = w->call->streams[action->stream].row_step;
    int64_t row_bytes = w->columns * nk_lane_size(action->lane);
    if (action->kind == NP_ACTION_LOAD && row_step == 0) {
        action->kernel.transfer(lanes, memory, stream->stride, stream->channels, w->columns);
        for (int c = 0; c < stream->channels; c++) {
            repeat_first_row(w, lanes[c], row_bytes);
        }
        return;
    }
    if (w->columns == 1 && stream->channels == 1) {
        int64_t stride = row_step / action->immediate;
        action->kernel.transfer(lanes, memory, stride, 1, w->rows);
        return;
    }
    for (int64_t row = 0; row < w->rows; row++) {
        action->kernel.transfer(lanes, memory + row * row_step, stream->stride, stream->channels,
                                w->columns);
        for (int c = 0; c < stream->channels; c++) {
            lanes[c] = (char *)lanes[c] + row_bytes;
        }
    }
}

static void load(const walk *w, const np_action *action)
{
    void *lanes[NP_MAX_CHANNELS] = {claim_result(w, action)};
    if (lanes[0] == w->call->scratch + action->homes[0]) {
        for (int c = 1; c < w->schedule->streams[action->stream].channels; c++) {
            lanes[c] = claim(w, action, c);
        }
        transfer(w, action, lanes);
    }
}

static void store(const walk *w, const np_action *action)
{
    void *lanes[NP_MAX_CHANNELS];
    for (int c = 0; c < NP_MAX_CHANNELS; c++) {
        lanes[c] = w->values[action->operands[c]].lanes;
    }
    if (!action->direct || lanes[0] != address_in(w, action->stream)) {
        transfer(w, action, lanes);
    }
}

static void count_positions(const walk *w, const np_action *action)
{
    const np_stream_cursor *cursor = &w->call->streams[action->stream];
    int64_t first = cursor->at.position + offset_in(w, action->stream);
    int64_t stride = w->schedule->streams[action->stream].stride;
    char *lanes = claim(w, action, 0);
    for (int64_t row = 0; row < w->rows; row++) {
        w->schedule->kernels->positions->count[action->lane](lanes, first + row * cursor->row_step,
                                                             stride, w->columns);
        lanes += w->columns * nk_lane_size(action->lane);
    }
}

static void check(const walk *w, const np_action *action, const void *indices, int64_t count)
{
    int64_t outside = 0;
    nk_check_index kernel = w->schedule->kernels->positions->check[action->lane];
    if (!kernel(claim(w, action, 0), indices, action->immediate, count, &outside)) {
        np_fault_report(w->call->fault, action->origin, outside, action->immediate);
    }
}

static __attribute__((noinline)) void perform_other(const walk *w, const np_action *action,
                                                    int64_t count)
{
    const nk_operand *a = &w->values[action->operands[0]];
    const nk_operand *b = &w->values[action->operands[1]];
    switch (action->kind) {
    case NP_ACTION_MATHS_F32:
        action->kernel.f32(claim_result(w, action), a->lanes, b->lanes, count);
        break;
    case NP_ACTION_MATHS_F64:
        action->kernel.f64(claim_result(w, action), a->lanes, b->lanes, count);
        break;
    case NP_ACTION_COUNT:
        count_positions(w, action);
        break;
    case NP_ACTION_GATHER:
        action->kernel.gather(claim(w, action, 0), w->call->streams[action->stream].at.address,
                              w->schedule->streams[action->stream].table_count, a->lanes,
                              action->operand_lane, count);
        break;
    default:
        check(w, action, a->lanes, count);
    }
}

static void perform(const walk *w, const np_action *action, const np_action *end)
{
    const nk_operand *values = w->values;
    int64_t count = w->rows * w->columns;
    for (; action < end; action++) {
        const int *operands = action->operands;
        if (action->kind == NP_ACTION_MAP) {
            action->kernel.map(claim_result(w, action), values + operands[0], values + operands[1],
                               values + operands[2], count, action->immediate);
        } else if (action->kind == NP_ACTION_LOAD) {
            load(w, action);
        } else if (action->kind == NP_ACTION_STORE) {
            store(w, action);
        } else {
            perform_other(w, action, count);
        }
    }
}

static void fetch_columns(const walk *w, int64_t ahead, int64_t columns)
{
    for (uint64_t left = w->schedule->fetched; left; left &= left - 1) {
        int stream = __builtin_ctzll(left);
        int64_t bytes = w->schedule->streams[stream].column_bytes;
        nk_fetch_run(NK_FIRST_CACHE, address_in(w, stream), ahead * bytes, columns * bytes);
    }
}

/* Fetches the next tile in parts between the actions, so that memory and arithmetic overlap. */
static __attribute__((noinline)) void perform_fetching(const walk *w)
{
    enum { PARTS = 4 };
    const np_action *actions = w->schedule->tile_actions;
    const int count = w->schedule->tile_action_count;
    const int64_t share = w->columns / PARTS;
    for (int i = 0; i < PARTS; i++) {
        fetch_columns(w, w->columns + i * share, share);
        perform(w, actions + count * i / PARTS, actions + count * (i + 1) / PARTS);
    }
}

/* A value that all of the tile's rows share becomes a uniform operand. */
static void spread(const walk *w, const np_action *action, int64_t columns)
{
    const nk_elementwise *kernels = w->schedule->kernels;
    const void *lanes = w->values[action->operands[0]].lanes;
    void *home = claim(w, action, 0);
    if (w->rows == 1) {
        w->values[action->result].step = 0;
        columns = nk_lane_size(action->lane) == 8 ? kernels->uniform_bytes / 8
                                                  : kernels->uniform_bytes / 4;
    }
    kernels->positions->repeat[action->lane](home, lanes, w->rows, columns);
}

/* Row actions see a tile of one column. One that stands still runs once, for as many rows as any
 * tile has if others are to read it as they go from row to row. */
static void begin_rows(const walk *w)
{
    const np_schedule *schedule = w->schedule;
    walk column = *w;
    column.column = 0;
    column.columns = 1;
    for (int i = 0; i < schedule->row_action_count; i++) {
        const np_action *action = &schedule->row_actions[i];
        bool moves = (action->sources & w->moving) != 0;
        if (w->row > 0 && !moves) {
            continue;
        }
        if (action->kind == NP_ACTION_SPREAD) {
            column.rows = moves ? w->rows : 1;
            spread(&column, action, w->call->columns);
        } else {
            column.rows = w->moving ? w->rows : 1;
            perform(&column, action, action + 1);
        }
    }
}

static bool can_go_direct(const np_schedule *schedule, const np_map_call *call)
{
    for (int i = 0; i < schedule->hazard_count; i++) {
        np_hazard hazard = schedule->hazards[i];
        if (call->streams[hazard.written].at.address == call->streams[hazard.read].at.address) {
            return false;
        }
    }
    return true;
}

static uint64_t moving_streams(const np_schedule *schedule, const np_map_call *call)
{
    uint64_t moving = 0;
    for (int i = 0; i < schedule->stream_count && call->rows > 1; i++) {
        if ((schedule->row_sources & np_stream_bit(i)) && call->streams[i].row_step != 0) {
            moving |= np_stream_bit(i);
        }
    }
    return moving;
}

void np_schedule_run(const np_map_code *code, np_map_call *call)
{
    const np_schedule *schedule = code->state;
    walk w = {.schedule = schedule,
              .call = call,
              .values = (nk_operand *)call->scratch,
              .moving = moving_streams(schedule, call),
              .direct = can_go_direct(schedule, call)};
    for (int i = 0; i < schedule->constant_count; i++) {
        w.values[i] = schedule->constants[i];
    }
    int64_t most_rows = 1;
    if (schedule->joins_rows && call->rows > 1 && 2 * call->columns <= schedule->tile) {
        most_rows = schedule->tile / call->columns;
        most_rows = w.moving && most_rows > NP_TILE_MOST_ROWS ? NP_TILE_MOST_ROWS : most_rows;
    }
    const np_action *end = schedule->tile_actions + schedule->tile_action_count;
    for (; w.row < call->rows; w.row += w.rows) {
        w.rows = call->rows - w.row < most_rows ? call->rows - w.row : most_rows;
        if (w.row == 0 || w.moving) {
            begin_rows(&w);
        }
        for (w.column = 0; w.column < call->columns; w.column += w.columns) {
            int64_t rest = call->columns - w.column;
            w.columns = rest < schedule->tile ? rest : schedule->tile;
            if (schedule->fetched) {
                perform_fetching(&w);
            } else {
                perform(&w, schedule->tile_actions, end);
            }
        }
    }
}
