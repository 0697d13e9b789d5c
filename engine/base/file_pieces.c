/* Reading a file a piece at a time. */
#define _POSIX_C_SOURCE 200809L
#include "base/context.h"
#include "base/file.h"
#include <errno.h>
#include <fcntl.h>
#include <neap/files.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct neap_file_reader {
    int file; /* -1 where the contents are in memory */
    void *contents;
    uint64_t bytes;
    char path[];
};

static neap_status attach(neap_context *context, neap_file_reader *r, neap_error *error)
{
    struct stat facts;
    if (!np_file_is_hosted(context) && stat(r->path, &facts) == 0 && S_ISREG(facts.st_mode) &&
        facts.st_size > 0) {
        r->bytes = (uint64_t)facts.st_size;
        r->file = np_file_open(r->path, O_RDONLY, 0);
        return r->file < 0 ? np_file_error(error, "read", r->path, errno) : NEAP_OK;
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
    while (*count < wanted) {
        ssize_t got =
            pread(reader->file, (char *)bytes + *count, wanted - *count, (off_t)(offset + *count));
        if (got > 0) {
            *count += (size_t)got;
        } else if (got == 0) {
            break;
        } else if (errno != EINTR) {
            return np_file_error(error, "read", reader->path, errno);
        }
    }
    return NEAP_OK;
}

void neap_file_reader_release(neap_file_reader *reader)
{
    if (reader) {
        if (reader->file >= 0) {
            close(reader->file);
        }
        neap_free(reader->contents);
        neap_free(reader);
    }
}
