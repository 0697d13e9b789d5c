/* Snapshots of a pipeline's state. docs/state.md describes the format. */
#include "api/pipeline.h"

#include "compile/digest.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "snapshots are little-endian");

#define MAGIC "NEAPSNAP"

enum { VERSION = 1, MOST_PARTS = 64 };

typedef struct header {
    char magic[8];
    uint32_t version, count;
    uint64_t size, graph;
} header;

/* Followed by the sizes, the key and the elements. */
typedef struct entry {
    uint32_t key_bytes;
    uint8_t part, is_history, type, rank;
} entry;

static const np_keeper *keeper_of(const neap_pipeline *p, const np_state_cell *cell)
{
    return &p->recipe.keepers.items[cell->keeper];
}

static bool is_saved(const neap_pipeline *p, const np_state_cell *cell)
{
    return cell->memory->started || np_keeper_is_fixed(keeper_of(p, cell));
}

static size_t measure(const neap_pipeline *p, bool all)
{
    size_t size = sizeof(header) + sizeof(uint64_t);
    for (const np_state_cell *cell = p->cells.first; cell; cell = cell->next) {
        if (all || is_saved(p, cell)) {
            size += sizeof(entry) + (size_t)cell->layout.spec.rank * sizeof(int64_t) +
                    strlen(keeper_of(p, cell)->key) + cell->layout.bytes;
        }
    }
    return size;
}

static char *put(char *at, const void *bytes, size_t count)
{
    return (char *)memcpy(at, bytes, count) + count;
}

static void write_snapshot(const neap_pipeline *p, char *bytes, size_t size)
{
    header head = {.version = VERSION, .size = size, .graph = p->digest};
    char *at = bytes + sizeof head;
    for (np_state_cell *cell = p->cells.first; cell; cell = cell->next) {
        if (!is_saved(p, cell)) {
            continue;
        }
        const np_state_layout *layout = &cell->layout;
        const char *key = keeper_of(p, cell)->key;
        entry made = {(uint32_t)strlen(key), (uint8_t)cell->part, layout->is_history,
                      (uint8_t)layout->spec.type, (uint8_t)layout->spec.rank};
        at = put(at, &made, sizeof made);
        at = put(at, layout->spec.shape, made.rank * sizeof(int64_t));
        at = put(at, key, made.key_bytes);
        at = put(at, np_cell_value(cell), layout->bytes);
        head.count++;
    }
    put(head.magic, MAGIC, sizeof head.magic);
    put(bytes, &head, sizeof head);
    uint64_t checksum = np_digest(0, bytes, (size_t)(at - bytes));
    put(at, &checksum, sizeof checksum);
}

neap_status neap_pipeline_snapshot(neap_pipeline *pipeline, void *bytes, size_t capacity,
                                   size_t *size, neap_error *error)
{
    if (!size) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a snapshot needs a place for its size");
    }
    bool is_beside_job;
    neap_status status = np_pipeline_look(pipeline, &is_beside_job, error);
    if (status != NEAP_OK) {
        return status;
    }
    size_t needed = measure(pipeline, false);
    if (bytes && needed <= capacity) {
        status = np_cells_fetch(&pipeline->cells, error);
        write_snapshot(pipeline, bytes, *size = needed);
    } else {
        *size = measure(pipeline, true);
    }
    np_pipeline_end_look(pipeline, is_beside_job);
    return bytes && needed > capacity
               ? neap_error_set(error, NEAP_ERROR_RANGE, NULL,
                                "the snapshot takes %zu bytes, but there is room for %zu", needed,
                                capacity)
               : status;
}

static neap_status check_whole(const neap_pipeline *p, const char *bytes, size_t size, header *head,
                               neap_error *error)
{
    uint64_t checksum;
    if (size > 0 &&
        memcmp(bytes, MAGIC, (size_t)np_least((int64_t)size, sizeof head->magic)) != 0) {
        return neap_error_set(error, NEAP_ERROR_FORMAT, NULL, "these bytes are not a snapshot");
    }
    if (size < sizeof *head + sizeof checksum) {
        return neap_error_set(error, NEAP_ERROR_FORMAT, NULL,
                              "the snapshot is cut off after %zu bytes", size);
    }
    memcpy(head, bytes, sizeof *head);
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    if (head->version != VERSION) {
        return neap_error_set(error, NEAP_ERROR_FORMAT, NULL,
                              "the snapshot has version %" PRIu32 ", but this release reads %d",
                              head->version, VERSION);
    }
    if (head->size != size) {
        return neap_error_set(error, NEAP_ERROR_FORMAT, NULL,
                              "the snapshot is %s: it has %zu bytes, but says %" PRIu64,
                              head->size > size ? "cut off" : "too long", size, head->size);
    }
    if (checksum != np_digest(0, bytes, size - sizeof checksum)) {
        return neap_error_set(error, NEAP_ERROR_FORMAT, NULL,
                              "the snapshot is damaged: its checksum does not match");
    }
    return head->graph == p->digest ? NEAP_OK
                                    : neap_error_set(error, NEAP_ERROR_FORMAT, NULL,
                                                     "the snapshot is from another graph");
}

typedef struct reader {
    const char *at, *end;
    const np_keeper *keeper; /* this and the rest are of the latest entry */
    int part;
    np_state_layout layout;
    const char *elements;
} reader;

/* NULL if fewer are left. */
static const char *take(reader *r, size_t count)
{
    if (count > (size_t)(r->end - r->at)) {
        return NULL;
    }
    r->at += count;
    return r->at - count;
}

static bool read_entry(const neap_pipeline *p, reader *r)
{
    entry found;
    const char *fixed = take(r, sizeof found);
    if (!fixed) {
        return false;
    }
    memcpy(&found, fixed, sizeof found);
    const char *sizes = take(r, found.rank * sizeof(int64_t));
    const char *key = take(r, found.key_bytes);
    if (!sizes || !key || found.rank > NEAP_MAX_RANK || found.part >= MOST_PARTS) {
        return false;
    }
    np_state_layout *layout = &r->layout;
    *layout =
        (np_state_layout){{(neap_type)found.type, found.rank}, .is_history = found.is_history};
    memcpy(layout->spec.shape, sizes, found.rank * sizeof(int64_t));
    r->keeper = np_table_get(&p->recipe.keys, key, found.key_bytes);
    r->part = found.part;
    int64_t count;
    if (!r->keeper || np_spec_measure(&layout->spec, &count, NULL) != NEAP_OK) {
        return false;
    }
    layout->bytes = (size_t)count * neap_type_size(layout->spec.type);
    r->elements = take(r, layout->bytes);
    return r->elements && np_keeper_admits(r->keeper, r->part, layout);
}

/* The first time round it only checks the entries and finds them room, and so may fail. */
static neap_status read_entries(neap_pipeline *p, reader r, size_t count, bool assigns,
                                neap_error *error)
{
    bool sound = count <= MOST_PARTS * p->recipe.keepers.count;
    for (size_t i = 0; sound && i < count && (sound = read_entry(p, &r)); i++) {
        np_state_cell *cell;
        neap_status status = np_cells_obtain(&p->cells, p->context->heap, r.keeper->index, r.part,
                                             &r.layout, &cell, error);
        if (status != NEAP_OK) {
            return status;
        }
        if (assigns) {
            np_state_assign(&cell->layout, cell->memory, r.elements);
        }
    }
    return sound && r.at == r.end
               ? NEAP_OK
               : neap_error_set(
                     error, NEAP_ERROR_FORMAT, NULL,
                     "the snapshot is from another graph: its state does not fit this one");
}

static neap_status restore(neap_pipeline *p, const char *bytes, size_t size, neap_error *error)
{
    header head = {0};
    neap_status status = check_whole(p, bytes, size, &head, error);
    if (status != NEAP_OK) {
        return status;
    }
    reader entries = {bytes + sizeof head, bytes + size - sizeof(uint64_t)};
    status = read_entries(p, entries, head.count, false, error);
    if (status == NEAP_OK) {
        np_cells_reset(&p->cells);
        status = read_entries(p, entries, head.count, true, error);
    }
    np_cells_collect(&p->cells, &p->recipe, p->plans);
    return status;
}

neap_status neap_pipeline_restore(neap_pipeline *pipeline, const void *bytes, size_t size,
                                  neap_error *error)
{
    if (!bytes && size > 0) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the snapshot is NULL");
    }
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status == NEAP_OK) {
        status = restore(pipeline, bytes, size, error);
        np_pipeline_leave(pipeline);
    }
    return status;
}
