/* Reading a file a piece at a time. */
#include "base/context.h"
#include "base/platform.h"
#include <string.h>

struct neap_file_reader {
    int file; /* -1 where the contents are in memory */
    void *contents;
    uint64_t bytes;
    char path[];
};

static neap_status attach(neap_context *context, neap_file_reader *r, neap_error *error)
{
    np_file_facts facts;
    if (!np_file_is_hosted(context) && np_path_inspect(r->path, &facts) == 0 && facts.is_regular &&
        facts.bytes > 0) {
        r->bytes = facts.bytes;
        int cause = np_file_open(r->path, false, &r->file);
        return cause != 0 ? np_file_error(error, "read", r->path, cause) : NEAP_OK;
    }
    size_t bytes = 0;
    neap_status status = neap_file_read(context, r->path, &r->contents, &bytes, error);
    r->bytes = bytes;
    return status;
}

neap_status neap_file_open(neap_context *context, const char *path, neap_file_reader **reader,
                           uint64_t *bytes, neap_error *error)
{
    if (!context || !path || !reader || !bytes) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "opening a file needs a context, a path and places for the results");
    }
    *reader = NULL;
    void *memory = NULL;
    size_t path_bytes = strlen(path) + 1;
    neap_status status = neap_allocate(context, sizeof **reader + path_bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_file_reader *r = memory;
    *r = (neap_file_reader){.file = -1};
    memcpy(r->path, path, path_bytes);
    status = attach(context, r, error);
    if (status != NEAP_OK) {
        neap_file_reader_release(r);
        return status;
    }
    *reader = r;
    *bytes = r->bytes;
    return NEAP_OK;
}

neap_status neap_file_read_at(neap_file_reader *reader, uint64_t offset, void *bytes,
                              size_t capacity, size_t *count, neap_error *error)
{
    uint64_t left = offset < reader->bytes ? reader->bytes - offset : 0;
    size_t wanted = left < capacity ? (size_t)left : capacity;
    *count = 0;
    if (reader->contents && wanted > 0) {
        memcpy(bytes, (const char *)reader->contents + offset, wanted);
        *count = wanted;
    }
    int cause = np_file_fill(reader->file, (int64_t)offset, bytes, wanted, count);
    return cause != 0 ? np_file_error(error, "read", reader->path, cause) : NEAP_OK;
}

void neap_file_reader_release(neap_file_reader *reader)
{
    if (reader) {
        if (reader->file >= 0) {
            np_file_close(reader->file);
        }
        neap_free(reader->contents);
        neap_free(reader);
    }
}
