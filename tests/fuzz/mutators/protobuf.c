/* Changes one field of an ONNX model, at any depth, and mends the lengths around it. */
#include "mutators.h"

#include <ctype.h>
#include <string.h>

enum { VARINT = 0, FIXED64 = 1, SIZED = 2, FIXED32 = 5, MOST_DEPTH = 8 };

typedef struct field {
    uint64_t tag;
    size_t start, payload, end;
} field;

/* Fields of earlier inputs, by the tags that lead to them. They carry parts from model to model. */
static struct {
    uint8_t bytes[256];
    size_t size;
} remembered[1024];

static bool read_varint(const draft *d, size_t *at, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && *at < d->size; shift += 7) {
        uint8_t byte = (uint8_t)d->bytes[(*at)++];
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static void append_varint(draft *d, uint64_t value)
{
    do {
        uint8_t byte = (uint8_t)((value & 0x7F) | (value > 0x7F ? 0x80 : 0));
        draft_splice(d, d->size, 0, &byte, 1);
    } while (value >>= 7);
}

static bool read_field(const draft *d, size_t at, field *found)
{
    uint64_t size = 0;
    found->start = at;
    if (!read_varint(d, &at, &found->tag) || found->tag < 8) {
        return false;
    }
    int kind = (int)(found->tag & 7);
    found->payload = at;
    if (kind == VARINT || kind == SIZED ? !read_varint(d, &at, &size)
                                        : kind != FIXED32 && kind != FIXED64) {
        return false;
    }
    size = kind == SIZED ? size : kind == FIXED32 ? 4 : kind == FIXED64 ? 8 : 0;
    found->payload = kind == SIZED ? at : found->payload;
    found->end = at + size;
    return size <= d->size - at;
}

/* False if the draft is not a message. Larger fields hold more, and so are chosen more often. */
static bool choose_field(const draft *d, field *chosen)
{
    size_t total = 0;
    field found = {0};
    while (found.end < d->size) {
        if (!read_field(d, found.end, &found)) {
            return false;
        }
        size_t weight = found.end - found.start < 60 ? found.end - found.start + 8 : 68;
        total += weight;
        *chosen = fuzz_pick(d->seed, total) < weight ? found : *chosen;
    }
    return total > 0;
}

/* Most operators are operations in CamelCase, and most attributes are their parameters. */
static void append_name(draft *d, bool is_operator)
{
    const neap_operation *operation = any_operation(d->seed);
    const neap_parameter *parameter = any_parameter(operation, d->seed);
    for (const char *at = operation->name; is_operator && *at; at++) {
        bool begins_word = at == operation->name || at[-1] == '_';
        draft_append(d, "%.*s", *at != '_', &(char){(char)(begins_word ? toupper(*at) : *at)});
    }
    if (!is_operator) {
        append_choice(d, parameter->choices ? parameter->choices : parameter->name);
    }
}

static void mutate_bytes(draft *d)
{
    int64_t number = odd_integer(d->seed);
    bool is_text = d->size > 1 && isalpha((uint8_t)d->bytes[0]) && isalpha((uint8_t)d->bytes[1]);
    if (is_text && fuzz_pick(d->seed, 2)) {
        bool is_operator = isupper((uint8_t)d->bytes[0]) && islower((uint8_t)d->bytes[1]);
        d->size = 0;
        append_name(d, is_operator);
    } else if (!is_text && d->size >= 8 && fuzz_pick(d->seed, 4)) {
        memcpy(d->bytes + fuzz_pick(d->seed, d->size / 8) * 8, &number, 8);
    } else {
        draft_scramble(d, 0, d->size);
    }
}

static void mutate_message(draft *d, field chosen, uint64_t path, int depth);

/* Appends the field anew to `made`, with another value. */
static void mutate_value(const draft *d, field chosen, uint64_t path, int depth, draft *made)
{
    static const float floats[] = {
        0, -1, 0.5F, 2, 1e-30F, 3e38F, 1e9F, __builtin_nanf(""), __builtin_inff()};
    draft payload = {.seed = d->seed};
    field inner;
    append_varint(made, chosen.tag);
    if ((chosen.tag & 7) == VARINT) {
        append_varint(made, (uint64_t)odd_integer(d->seed));
        return;
    }
    draft_splice(&payload, 0, 0, d->bytes + chosen.payload, chosen.end - chosen.payload);
    if ((chosen.tag & 7) != SIZED) {
        memcpy(payload.bytes, &PICK(d->seed, floats), sizeof(float));
    } else {
        if (depth < MOST_DEPTH && choose_field(&payload, &inner) && fuzz_pick(d->seed, 32)) {
            mutate_message(&payload, inner, path, depth + 1);
        } else {
            mutate_bytes(&payload);
        }
        append_varint(made, payload.size);
    }
    draft_splice(made, made->size, 0, payload.bytes, payload.size);
}

static void mutate_message(draft *d, field chosen, uint64_t path, int depth)
{
    size_t size = chosen.end - chosen.start;
    uint64_t own_path = fuzz_hash(path, &chosen.tag, sizeof chosen.tag);
    size_t slot = (own_path + fuzz_pick(d->seed, 8)) % COUNT(remembered);
    size_t sibling = (path + fuzz_pick(d->seed, 8)) % COUNT(remembered);
    draft made = {.seed = d->seed};
    size_t replaced = size;
    switch (fuzz_pick(d->seed, depth == 0 ? 60 : 16)) {
    case 0: /* deletes it */
        break;
    case 1:
        draft_splice(&made, 0, 0, d->bytes + chosen.start, size);
        replaced = 0;
        break;
    case 2:
        draft_splice(&made, 0, 0, remembered[slot].bytes, remembered[slot].size);
        break;
    case 3:
        draft_splice(&made, 0, 0, remembered[sibling].bytes, remembered[sibling].size);
        replaced = 0;
        break;
    case 4:
        chosen = (field){(1 + fuzz_pick(d->seed, 25)) * 8 + fuzz_pick(d->seed, 2) * SIZED,
                         chosen.start, chosen.start, chosen.start};
        replaced = size = 0;
        /* fall through */
    default:
        mutate_value(d, chosen, own_path, depth, &made);
    }
    slot = fuzz_pick(d->seed, 2) ? slot : sibling;
    if (size <= sizeof remembered[slot].bytes) {
        memcpy(remembered[slot].bytes, d->bytes + chosen.start, remembered[slot].size = size);
    }
    draft_splice(d, chosen.start, replaced, made.bytes, made.size);
}

void mutate_onnx(draft *d)
{
    field chosen;
    if (choose_field(d, &chosen)) {
        mutate_message(d, chosen, 0, 0);
    }
}
