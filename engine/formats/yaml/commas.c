#include "formats/yaml/commas.h"

#include <string.h>

#define DIGITS "0123456789"
enum { LONGEST_LOOK = 400 };

/* The first "0,5" before any of `ends`, or NULL. It counts only beside a comma with a space, and
 * not beside a decimal point or a row such as "1,0,0". */
static const char *find_comma(const char *text, const char *ends)
{
    const char *found = NULL;
    bool has_spaced = false;
    for (const char *at = text; at - text < LONGEST_LOOK && !strchr(ends, *at);) {
        const size_t whole = strspn(at, DIGITS);
        const char *sign = at + whole;
        const size_t fraction =
            whole && *sign && strchr(",.", *sign) ? strspn(sign + 1, DIGITS) : 0;
        if (fraction == 0) {
            has_spaced |= at[0] == ',' && at[1] == ' ';
            at += whole ? whole : 1;
            continue;
        }
        const char *after = sign + 1 + fraction;
        if (*sign == '.' || *after == '.' ||
            (*after == ',' && after[1] && !strchr(" \r\n", after[1]))) {
            return NULL;
        }
        found = found || strspn(sign + 1, "0") == fraction ? found : at;
        at = after;
    }
    return has_spaced ? found : NULL;
}

static const char *describe(np_yaml_file *file, const char *number)
{
    const char *fraction = strchr(number, ',') + 1;
    const int whole = (int)(fraction - 1 - number), rest = (int)strspn(fraction, DIGITS);
    return np_region_print(file->region, "; if '%.*s' is one number, write it with a decimal point",
                           whole + 1 + rest, number);
}

const char *np_yaml_comma_hint(np_yaml_file *file, const char *source, int line)
{
    const char *at = line > 0 ? source : NULL;
    while (at && --line > 0) {
        at = strchr(at, '\n');
        at = at ? at + 1 : NULL;
    }
    const char *number = at ? find_comma(at, "#\n") : NULL;
    return number ? describe(file, number) : "";
}

void np_yaml_warn_of_commas(np_yaml_file *file, const np_yaml *numbers)
{
    if (numbers->kind != NP_YAML_LIST || numbers->count == 0) {
        return;
    }
    const np_yaml *first = numbers->as.items[0];
    const char *number =
        first->kind == NP_YAML_SCALAR ? find_comma(first->start.at, "]#\r\n") : NULL;
    if (number) {
        neap_context_log(file->load->context, NEAP_LOG_WARNING,
                         "%s:%d:%d: this list is read as %zu numbers%s, and otherwise put a space "
                         "after each comma",
                         file->label ? file->label : "", first->start.place.line,
                         first->start.place.column, numbers->count, describe(file, number));
    }
    for (size_t i = 0; i < numbers->count; i++) {
        np_yaml_warn_of_commas(file, numbers->as.items[i]);
    }
}
