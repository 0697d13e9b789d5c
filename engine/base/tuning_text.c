/* The text of a tuning file, as docs/tuning.md describes it. */
#include "base/tuning.h"

#include "base/text.h"
#include <string.h>

enum { VERSION = 1 };

const np_tuning_field np_tuning_fields[NP_TUNING_FIELDS] = {
    {"depth_bytes", offsetof(neap_tuning, depth_bytes)},
    {"block_bytes", offsetof(neap_tuning, block_bytes)},
    {"thread_cycles", offsetof(neap_tuning, thread_cycles)},
};

/* The third cache is left out: it differs between the sizes of one kind of virtual machine. */
static void print_machine(np_text *text, const np_cpu *cpu, nk_isa isa)
{
    np_text_print(text, "cpu %s\nisa %s\ncaches %zu %zu\n", cpu->name, nk_isa_name(isa),
                  cpu->cache_bytes[0], cpu->cache_bytes[1]);
}

size_t np_tuning_format(const np_cpu *cpu, nk_isa isa, const neap_tuning *tuning,
                        char text[NP_TUNING_FILE_BYTES])
{
    np_text out = np_text_over(text, NP_TUNING_FILE_BYTES);
    np_text_print(&out, "neap tuning %d\n", VERSION);
    print_machine(&out, cpu, isa);
    for (int i = 0; i < NP_TUNING_FIELDS; i++) {
        if (*np_tuning_value(tuning, i) > 0) {
            np_text_print(&out, "%s %zu\n", np_tuning_fields[i].name, *np_tuning_value(tuning, i));
        }
    }
    np_text_print(&out, "end\n");
    return out.length;
}

typedef struct cursor {
    const char *at, *end;
} cursor;

/* Moves past `words` if they come next. A line may end in CRLF. */
static bool take(cursor *c, const char *words)
{
    const char *at = c->at;
    for (; *words; words++, at++) {
        at += *words == '\n' && at < c->end && *at == '\r';
        if (at == c->end || *at != *words) {
            return false;
        }
    }
    c->at = at;
    return true;
}

/* The rest of a line, as a number that a tuning may hold. */
static bool take_number(cursor *c, size_t *number)
{
    int64_t value = 0;
    c->at += np_parse_int(c->at, (size_t)(c->end - c->at), &value);
    *number = (size_t)value;
    return value > 0 && value <= (int64_t)NEAP_TUNING_MOST && take(c, "\n");
}

static bool take_field(cursor *c, neap_tuning *tuning)
{
    for (int i = 0; i < NP_TUNING_FIELDS; i++) {
        if (take(c, np_tuning_fields[i].name)) {
            size_t *value = np_tuning_value(tuning, i);
            return *value == 0 && take(c, " ") && take_number(c, value);
        }
    }
    return false;
}

static bool is_complete(cursor c)
{
    while (c.end > c.at && (c.end[-1] == '\n' || c.end[-1] == '\r')) {
        c.end--;
    }
    return c.end - c.at >= 4 && memcmp(c.end - 4, "\nend", 4) == 0;
}

const char *np_tuning_parse(const np_cpu *cpu, nk_isa isa, const char *text, size_t length,
                            neap_tuning *tuning)
{
    cursor c = {text, text + length};
    size_t version;
    if (!take(&c, "neap tuning ") || !take_number(&c, &version)) {
        return "it does not begin with 'neap tuning' and a version";
    }
    if (version != VERSION) {
        return "it is from a later release";
    }
    if (!is_complete(c)) {
        return "its last line is not 'end'";
    }
    char machine[NP_TUNING_FILE_BYTES];
    np_text expected = np_text_over(machine, sizeof machine);
    print_machine(&expected, cpu, isa);
    if (!take(&c, machine)) {
        return "it was made for another CPU or instruction set";
    }
    neap_tuning found = {sizeof found};
    while (!take(&c, "end")) {
        if (!take_field(&c, &found)) {
            return "a line is not a known name, given once, and a number from 1 to 2^30";
        }
    }
    *tuning = found;
    return NULL;
}
