#include "base/platform.h"
#include <errno.h>
#include <string.h>

struct neap_file_writer {
    np_draft draft;
    uint64_t offset; /* of the descriptor */
    char path[];
};

static neap_status status_of(int cause, const char *path, neap_error *error)
{
    return cause == 0 ? NEAP_OK : np_file_error(error, "write", path, cause);
}

neap_status neap_file_write(neap_context *context, const char *path, const neap_bytes *parts,
                            size_t count, neap_error *error)
{
    if (!context || !path || (count > 0 && !parts)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "writing a file needs a context, a path and the parts to write");
    }
    if (np_file_may_write(context, path, error) != NEAP_OK) {
        return NEAP_ERROR_FILE;
    }
    np_draft draft;
    int cause = np_draft_begin(&draft, path);
    cause = cause ? cause : np_write_parts(draft.file, parts, count);
    return status_of(np_draft_end(&draft, cause), path, error);
}

neap_status neap_file_create(neap_context *context, const char *path, neap_file_writer **writer,
                             neap_error *error)
{
    if (!context || !path || !writer) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "creating a file needs a context, a path and a place for the writer");
    }
    *writer = NULL;
    void *memory = NULL;
    size_t path_bytes = strlen(path) + 1;
    neap_status status = np_file_may_write(context, path, error);
    status = status ? status : neap_allocate(context, sizeof **writer + path_bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_file_writer *w = memory;
    w->offset = 0;
    memcpy(w->path, path, path_bytes);
    status = status_of(np_draft_begin(&w->draft, path), path, error);
    if (status != NEAP_OK) {
        neap_file_writer_release(w);
        return status;
    }
    *writer = w;
    return NEAP_OK;
}

neap_status neap_file_write_at(neap_file_writer *writer, uint64_t offset, const void *bytes,
                               size_t count, neap_error *error)
{
    int cause = 0;
    if (offset != writer->offset) {
        cause = writer->draft.is_straight ? ESPIPE : np_file_seek(writer->draft.file, offset);
    }
    cause = cause ? cause : np_write_parts(writer->draft.file, &(neap_bytes){bytes, count}, 1);
    writer->offset = offset + count;
    return status_of(cause ? np_draft_end(&writer->draft, cause) : 0, writer->path, error);
}

neap_status neap_file_finish(neap_file_writer *writer, neap_error *error)
{
    return status_of(np_draft_end(&writer->draft, 0), writer->path, error);
}

void neap_file_writer_release(neap_file_writer *writer)
{
    if (writer) {
        np_draft_end(&writer->draft, ECANCELED);
        neap_free(writer);
    }
}
