#include "base/context.h"
#include "base/platform.h"
#include <string.h>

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
    char meaning[256] = "unknown error";
    np_cause_describe(cause, meaning, sizeof meaning);
    return neap_error_set(error, NEAP_ERROR_FILE, NULL, "cannot %s '%s': %s", verb, path, meaning);
}

int np_file_fill(int file, int64_t offset, char *buffer, size_t capacity, size_t *length)
{
    int cause = 0;
    for (size_t got = 1; cause == 0 && got > 0 && *length < capacity; *length += got) {
        cause = np_file_read_some(file, offset == NP_ONWARD ? offset : offset + (int64_t)*length,
                                  buffer + *length, capacity - *length, &got);
    }
    return cause;
}

size_t np_file_read_start(const char *path, char *text, size_t capacity)
{
    size_t length = 0;
    int file;
    if (np_file_open(path, false, &file) == 0) {
        np_file_fill(file, NP_ONWARD, text, capacity - 1, &length);
        np_file_close(file);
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
    np_file_facts facts;
    int cause = np_file_inspect(file, &facts);
    if (cause != 0) {
        return np_file_error(error, "read", in->path, cause);
    }
    bool sized = facts.is_regular && facts.bytes > 0;
    for (size_t guess = sized ? (size_t)facts.bytes : FIRST_GUESS;; guess *= 2) {
        neap_status status = enlarge(in, guess + 1, error);
        if (status != NEAP_OK) {
            return status;
        }
        cause = np_file_fill(file, NP_ONWARD, in->contents, guess + 1, &in->length);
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
    int file;
    int cause = np_file_open(in->path, false, &file);
    if (cause != 0) {
        return np_file_error(error, "read", in->path, cause);
    }
    neap_status status = read_to_end(in, file, error);
    np_file_close(file);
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
