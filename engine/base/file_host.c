/* Files under the host's rules: its reader, and the sandbox. */
#include "base/context.h"
#include "base/file.h"
#include <errno.h>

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
