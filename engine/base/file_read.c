#define _POSIX_C_SOURCE 200809L
#include "base/context.h"
#include "base/file.h"
#include <errno.h>
#include <fcntl.h>
#include <neap/files.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_GUESS ((size_t)64 * 1024)

/* A pipe or a device may never end. */
#define LONGEST_STREAM ((size_t)1 << 30)

typedef struct reading {
    np_heap *heap;
    const char *path;
    char *contents;
    size_t length;
} reading;

neap_status np_file_error(neap_error *error, const char *verb, const char *path, int cause)
{
    char meaning[128] = "unknown error";
    (void)strerror_r(cause, meaning, sizeof meaning);
    return neap_error_set(error, NEAP_ERROR_FILE, NULL, "cannot %s '%s': %s", verb, path, meaning);
}

int np_file_open(const char *path, int flags, unsigned mode)
{
    int file;
    do {
        file = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    } while (file < 0 && errno == EINTR);
    return file;
}

/* Reads until the buffer is full or the file ends. Returns errno's value, or 0. */
static int fill(int file, char *buffer, size_t capacity, size_t *length)
{
    while (*length < capacity) {
        ssize_t got = read(file, buffer + *length, capacity - *length);
        if (got > 0) {
            *length += (size_t)got;
        } else if (got == 0) {
            break;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

size_t np_file_read_start(const char *path, char *text, size_t capacity)
{
    size_t length = 0;
    int file = np_file_open(path, O_RDONLY, 0);
    if (file >= 0) {
        fill(file, text, capacity - 1, &length);
        close(file);
    }
    text[length] = '\0';
    return length;
}

static neap_status enlarge(reading *in, size_t capacity, neap_error *error)
{
    void *larger;
    neap_status status = np_heap_allocate(in->heap, capacity, &larger, error);
    if (status != NEAP_OK) {
        neap_error_set(error, status, NULL, "cannot read '%s': %s", in->path,
                       error ? error->message : "");
        return status;
    }
    if (in->contents) {
        memcpy(larger, in->contents, in->length);
        neap_free(in->contents);
    }
    in->contents = larger;
    return NEAP_OK;
}

static neap_status read_to_end(reading *in, int file, neap_error *error)
{
    struct stat facts;
    if (fstat(file, &facts) != 0) {
        return np_file_error(error, "read", in->path, errno);
    }
    bool sized = S_ISREG(facts.st_mode) && facts.st_size > 0;
    for (size_t guess = sized ? (size_t)facts.st_size : FIRST_GUESS;; guess *= 2) {
        neap_status status = enlarge(in, guess + 1, error);
        if (status != NEAP_OK) {
            return status;
        }
        int cause = fill(file, in->contents, guess + 1, &in->length);
        if (cause != 0) {
            return np_file_error(error, "read", in->path, cause);
        }
        if (in->length <= guess) {
            in->contents[in->length] = '\0';
            return NEAP_OK;
        }
        if (!sized && guess >= LONGEST_STREAM) {
            return neap_error_set(error, NEAP_ERROR_LIMIT, NULL,
                                  "cannot read '%s': it passes the limit of %zu bytes for a stream",
                                  in->path, LONGEST_STREAM);
        }
    }
}

static neap_status read_from_system(reading *in, neap_error *error)
{
    int file = np_file_open(in->path, O_RDONLY, 0);
    if (file < 0) {
        return np_file_error(error, "read", in->path, errno);
    }
    neap_status status = read_to_end(in, file, error);
    close(file);
    return status;
}

static neap_status read_from_host(reading *in, const neap_context *context, neap_error *error)
{
    np_file_loan loan;
    neap_status status = np_file_borrow(context, in->path, &loan, error);
    status = status ? status : enlarge(in, loan.bytes + (loan.bytes < SIZE_MAX), error);
    if (status == NEAP_OK) {
        in->length = loan.bytes;
        memcpy(in->contents, loan.contents ? loan.contents : "", loan.bytes);
        in->contents[in->length] = '\0';
    }
    np_file_return(&loan);
    return status;
}

neap_status neap_file_read(neap_context *context, const char *path, void **contents, size_t *bytes,
                           neap_error *error)
{
    if (!context || !path || !contents || !bytes) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "reading a file needs a context, a path and places for the results");
    }
    *contents = NULL;
    *bytes = 0;
    reading in = {.heap = context->heap, .path = path};
    neap_status status = np_file_is_hosted(context) ? read_from_host(&in, context, error)
                                                    : read_from_system(&in, error);
    if (status != NEAP_OK) {
        neap_free(in.contents);
        return status;
    }
    *contents = in.contents;
    *bytes = in.length;
    return NEAP_OK;
}
