#include "params.h"

#include "inputs.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"

/* The items of lists that are still open lie at the start of `slots`, and the rest at its end. */
typedef struct parser {
    const char *at;
    neap_arg *slots;
    size_t open, closed;
} parser;

static bool take(parser *in, const char *token)
{
    in->at += strspn(in->at, SPACE);
    bool found = strncasecmp(in->at, token, strlen(token)) == 0;
    in->at += found ? strlen(token) : 0;
    return found;
}

static bool parse_scalar(parser *in, neap_arg *arg)
{
    bool truth = take(in, "true");
    if (truth || take(in, "false")) {
        *arg = neap_arg_bool(truth);
        return true;
    }
    char *end = NULL;
    char *integer_end = NULL;
    double number = strtod(in->at, &end);
    errno = 0;
    int64_t integer = strtoll(in->at, &integer_end, 10);
    bool is_minus_zero = integer == 0 && *in->at == '-';
    bool is_integer = integer_end == end && errno == 0 && !is_minus_zero;
    *arg = is_integer ? neap_arg_int(integer) : neap_arg_float(number);
    bool found = end > in->at;
    in->at = end;
    return found;
}

static bool parse_literal(parser *in, neap_arg *arg, int depth)
{
    if (!take(in, "[")) {
        return parse_scalar(in, arg);
    }
    size_t count = 0;
    for (; !take(in, "]"); count++) {
        neap_arg item;
        if (depth == NEAP_MAX_RANK || (count > 0 && !take(in, ",")) ||
            !parse_literal(in, &item, depth + 1)) {
            return false;
        }
        in->slots[in->open++] = item;
    }
    in->open -= count;
    in->closed -= count;
    memmove(in->slots + in->closed, in->slots + in->open, count * sizeof *in->slots);
    *arg = neap_arg_list(in->slots + in->closed, count);
    return true;
}

static bool set_from_file(session *self, const binding *given, neap_error *error)
{
    const neap_port *port = session_port(self, NEAP_PARAMS, given->port);
    if (file_name(given->value) == given->value && !has_extension(given->value, ".npy") &&
        !has_extension(given->value, ".safetensors") && !path_exists(given->value)) {
        return fail(error, NULL,
                    "param '%s' takes a number such as 1.5, true, false, a list such as [1, 2], or "
                    "a file, not '%s'",
                    port->name, given->value);
    }
    neap_tensor *tensor = NULL;
    int rate;
    if (!read_tensor(self->context, given->value, port, &tensor, &rate, error)) {
        return false;
    }
    neap_arg arg = neap_arg_tensor(tensor);
    neap_status status = neap_pipeline_set_at(self->pipeline, given->port, &arg, error);
    neap_tensor_release(tensor);
    return status == NEAP_OK;
}

static bool has_comma_between_digits(const char *text)
{
    for (const char *at = text; (at = strchr(at, ',')); at++) {
        if (isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1])) {
            return true;
        }
    }
    return false;
}

static bool set_literal(session *self, const binding *given, const neap_arg *arg, neap_error *error)
{
    neap_status status = neap_pipeline_set_at(self->pipeline, given->port, arg, error);
    if (status == NEAP_ERROR_SHAPE && !strchr(given->value, '.') &&
        has_comma_between_digits(given->value)) {
        size_t used = strlen(error->message);
        (void)snprintf(error->message + used, sizeof error->message - used,
                       "; a number takes a decimal point, not a comma");
    }
    return status == NEAP_OK;
}

static bool set_param(session *self, const binding *given, neap_error *error)
{
    size_t length = strlen(given->value);
    parser in = {given->value, allocate_zeros(length, sizeof *in.slots), 0, length};
    neap_arg arg;
    bool is_literal = parse_literal(&in, &arg, 0) && !in.at[strspn(in.at, SPACE)];
    bool succeeded =
        is_literal ? set_literal(self, given, &arg, error) : set_from_file(self, given, error);
    free(in.slots);
    return succeeded;
}

bool set_params(session *self, neap_error *error)
{
    for (size_t i = 0; i < self->params.binding_count; i++) {
        if (!set_param(self, &self->params.bindings[i], error)) {
            return false;
        }
    }
    return true;
}
