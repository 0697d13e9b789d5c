/* Each piece of a line gives a sorted list of its best. Later steps merge the lists in pairs, and
 * keep k of each, until one is left. */
#include "backends/cpu/primitives.h"

#define SHORT_PIECE 512
#define LONG_PIECE 16384
#define MERGED_PER_UNIT 8192

typedef struct entry {
    int64_t key, index;
} entry;

/* A line's lists at one level of the merging. */
typedef struct level {
    np_place place; /* of entries [lines, lists, room]; of the result if there is one list */
    int64_t lists;
    int64_t span; /* how many of the line's elements a list stands for */
    int64_t room;
} level;

typedef struct top_state {
    np_place keys;
    bool wide;
    int64_t lines, length, inner, k;
    level from, to;
    void (*run_unit)(const struct top_state *s, const np_task *task, int64_t unit);
    int64_t parts; /* units per list */
    int64_t units, units_per_task;
} top_state;

static inline bool beats(entry a, entry b)
{
    return (a.key > b.key) | ((a.key == b.key) & (a.index < b.index));
}

static int64_t list_length(const top_state *s, const level *at, int64_t list)
{
    return np_most(0, np_least(s->length - list * at->span, at->room));
}

static entry *list_at(const level *at, const np_task *task, int64_t line, int64_t list)
{
    return (entry *)np_address(task, at->place) + (line * at->lists + list) * at->room;
}

/* Where one list goes: into the next level, or as indices into the result. */
typedef struct outlet {
    void *first;
    int64_t stride; /* of the indices; 0 for entries */
} outlet;

static outlet open_outlet(const top_state *s, const np_task *task, int64_t line, int64_t list)
{
    if (s->to.lists > 1) {
        return (outlet){list_at(&s->to, task, line, list), 0};
    }
    int64_t *result = np_address(task, s->to.place);
    return (outlet){result + line / s->inner * s->k * s->inner + line % s->inner, s->inner};
}

static inline void put(outlet out, int64_t rank, entry item)
{
    if (out.stride > 0) {
        ((int64_t *)out.first)[rank * out.stride] = item.index;
    } else {
        ((entry *)out.first)[rank] = item;
    }
}

/* The heap has its worst entry on top. */
static inline void sift_down(entry *heap, int64_t count, int64_t hole, entry item)
{
    for (int64_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && beats(heap[child], heap[child + 1]);
        if (beats(heap[child], item)) {
            break;
        }
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

static inline int64_t key_at(const void *keys, bool wide, int64_t position)
{
    return wide ? ((const int64_t *)keys)[position] : ((const int32_t *)keys)[position];
}

static void select_piece(const top_state *s, const np_task *task, int64_t unit)
{
    const int64_t line = unit / s->to.lists, list = unit % s->to.lists;
    const int64_t first = list * s->to.span, end = np_least(first + s->to.span, s->length);
    const int64_t inner = s->inner, base = line / inner * s->length * inner + line % inner;
    const void *keys = np_address(task, s->keys);
    const bool wide = s->wide;
    entry *heap = (entry *)task->scratch;
    int64_t count = list_length(s, &s->to, list);
    for (int64_t i = count - 1; i >= 0; i--) {
        sift_down(heap, count, i,
                  (entry){key_at(keys, wide, base + (first + i) * inner), first + i});
    }
    for (int64_t i = first + count; i < end; i++) {
        int64_t key = key_at(keys, wide, base + i * inner);
        if (key > heap[0].key) {
            sift_down(heap, count, 0, (entry){key, i});
        }
    }
    outlet out = open_outlet(s, task, line, list);
    while (count-- > 0) {
        put(out, count, heap[0]);
        sift_down(heap, count, 0, heap[count]);
    }
}

typedef struct sorted {
    const entry *entries;
    int64_t count;
} sorted;

/* How many of the first `rank` entries of the merged list come from `a`. */
static int64_t share_of_first(sorted a, sorted b, int64_t rank)
{
    int64_t low = np_most(0, rank - b.count);
    int64_t high = np_least(rank, a.count);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (beats(a.entries[middle], b.entries[rank - middle - 1])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void merge_part(const top_state *s, const np_task *task, int64_t unit)
{
    const int64_t line = unit / s->parts / s->to.lists, list = unit / s->parts % s->to.lists;
    const int64_t first = unit % s->parts * MERGED_PER_UNIT;
    const int64_t end = np_least(first + MERGED_PER_UNIT, list_length(s, &s->to, list));
    const sorted a = {list_at(&s->from, task, line, 2 * list), list_length(s, &s->from, 2 * list)};
    const sorted b = {a.entries + s->from.room, list_length(s, &s->from, 2 * list + 1)};
    const outlet out = open_outlet(s, task, line, list);
    int64_t i = share_of_first(a, b, first);
    for (int64_t rank = first; rank < end; rank++) {
        int64_t j = rank - i;
        bool from_a = j == b.count || (i < a.count && beats(a.entries[i], b.entries[j]));
        put(out, rank, *(from_a ? &a.entries[i] : &b.entries[j]));
        i += from_a;
    }
}

static void run(const void *state, const np_task *task)
{
    const top_state *s = state;
    int64_t first = task->index * s->units_per_task;
    for (int64_t unit = first; unit < np_least(first + s->units_per_task, s->units); unit++) {
        s->run_unit(s, task, unit);
    }
}

/* Adds the step that makes lists of this span. Returns their buffer, or NULL for the result. */
static np_buffer *add_level(np_sink *sink, const np_stage *stage, top_state *s, int64_t span)
{
    s->to =
        (level){.lists = np_ceil_div(s->length, span), .span = span, .room = np_least(span, s->k)};
    np_buffer *lists = NULL;
    if (s->to.lists == 1) {
        s->to.place = np_sink_write(sink, &stage->result);
    } else {
        int64_t bytes = np_working_bytes(sink, s->lines * s->to.lists * s->to.room, sizeof(entry));
        lists = np_sink_temporary(sink, bytes);
        s->to.place = np_sink_use(sink, lists, true, 0);
    }
    bool selects = s->run_unit == select_piece;
    s->parts = np_ceil_div(s->to.room, MERGED_PER_UNIT);
    s->units = s->lines * s->to.lists * s->parts;
    double cycles =
        100 + (selects ? 2 * (double)np_least(span, s->length) + 150 * (double)s->to.room
                       : 10 * (double)np_least(s->to.room, MERGED_PER_UNIT));
    s->units_per_task = np_items_per_task(cycles);
    np_sink_add(sink, &(np_step){.run = run,
                                 .state = np_region_copy(sink->keep, s, sizeof *s),
                                 .task_count = np_ceil_div(s->units, s->units_per_task),
                                 .scratch_bytes = selects ? (size_t)s->to.room * sizeof(entry) : 0,
                                 .cycles = cycles * (double)s->units,
                                 .kernel = selects ? "top_k" : "top_k merge"});
    return lists;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *keys = &stage->operands[0];
    top_state s = {.keys = np_sink_read(sink, keys),
                   .wide = keys->type == NEAP_I64,
                   .lines = keys->shape[0] * keys->shape[2],
                   .length = keys->shape[1],
                   .inner = keys->shape[2],
                   .k = stage->result.shape[1],
                   .run_unit = select_piece};
    /* With a small k, nearly every element of a long piece costs just one comparison. */
    np_buffer *lists = add_level(sink, stage, &s, s.k <= SHORT_PIECE ? LONG_PIECE : SHORT_PIECE);
    s.run_unit = merge_part;
    while (lists) {
        s.from = s.to;
        s.from.place = np_sink_use(sink, lists, false, 0);
        lists = add_level(sink, stage, &s, 2 * s.from.span);
    }
}

const np_cpu_primitive np_cpu_top_k = {compile, NULL};
