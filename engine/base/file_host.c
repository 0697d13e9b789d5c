/* Files under the host's rules: its reader, and the sandbox. */
#include "base/context.h"
#include "base/file.h"
#include <errno.h>
#include <string.h>

static bool is_dots(const char *part, size_t length, size_t dots)
{
    return length == dots && strncmp(part, "..", dots) == 0;
}

bool np_path_tidy(const char *path, char tidy[NP_PATH_BYTES])
{
    if (strlen(path) >= NP_PATH_BYTES - 1) {
        return false;
    }
    size_t length = 0;
    size_t depth = 0; /* parts that ".." can take back */
    if (path[0] == '/') {
        tidy[length++] = '/';
    }
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t count = strcspn(part, "/");
        bool up = is_dots(part, count, 2);
        if (up && depth > 0) {
            for (length--, depth--; length > 0 && tidy[length - 1] != '/';) {
                length--;
            }
        } else if (!is_dots(part, count, 1) && !(up && path[0] == '/')) {
            memcpy(tidy + length, part, count);
            length += count;
            tidy[length++] = '/';
            depth += !up;
        }
        part += count;
    }
    tidy[length > 1 ? length - 1 : length] = '\0';
    return true;
}

bool np_file_is_hosted(const neap_context *context)
{
    return context->info.has_reader || context->info.sandboxed;
}

neap_status np_file_borrow(const neap_context *context, const char *path, np_file_loan *loan,
                           neap_error *error)
{
    const neap_reader *reader = &context->reader;
    char tidy[NP_PATH_BYTES];
    *loan = (np_file_loan){0};
    if (!reader->read) {
        return neap_error_set(error, NEAP_ERROR_FILE, NULL,
                              "cannot read '%s': the host gives this sandbox no files", path);
    }
    if (!np_path_tidy(path, tidy)) {
        return np_file_error(error, "read", path, ENAMETOOLONG);
    }
    neap_error why;
    why.message[0] = '\0';
    neap_status status = reader->read(reader->user, tidy, &loan->contents, &loan->bytes, &why);
    loan->reader = status == NEAP_OK ? reader : NULL;
    if (status != NEAP_OK || (!loan->contents && loan->bytes > 0)) {
        np_file_return(loan);
        why.message[sizeof why.message - 1] = '\0';
        return neap_error_set(error, status == NEAP_ERROR_MEMORY ? status : NEAP_ERROR_FILE, NULL,
                              "cannot read '%s': %s", path,
                              why.message[0] ? why.message : "the host's reader refuses it");
    }
    return NEAP_OK;
}

void np_file_return(void *loan)
{
    np_file_loan *lent = loan;
    if (lent->reader && lent->reader->release) {
        lent->reader->release(lent->reader->user, lent->contents, lent->bytes);
    }
    *lent = (np_file_loan){0};
}

neap_status np_file_may_write(const neap_context *context, const char *path, neap_error *error)
{
    return context->info.sandboxed
               ? neap_error_set(error, NEAP_ERROR_FILE, NULL,
                                "cannot write '%s': a sandbox writes no files", path)
               : NEAP_OK;
}
