#include "ir/polynomial.h"

#include <inttypes.h>

static void write_dim(const np_builder *b, np_text *text, np_dim d);

static void write_atom(const np_builder *b, np_text *text, const atom *a)
{
    static const char *const forms[][3] = {[ATOM_DIV] = {"((", ")//(", "))"},
                                           [ATOM_MIN] = {"min(", ", ", ")"},
                                           [ATOM_MAX] = {"max(", ", ", ")"}};
    if (a->kind == ATOM_SYMBOL) {
        np_text_print(text, "%s", a->name);
        return;
    }
    np_text_print(text, "%s", forms[a->kind][0]);
    write_dim(b, text, a->x);
    if (a->kind == ATOM_DIV && np_dim_is_number(a->y)) {
        np_text_print(text, ")//%" PRId64 ")", a->y.code);
        return;
    }
    np_text_print(text, "%s", forms[a->kind][1]);
    write_dim(b, text, a->y);
    np_text_print(text, "%s", forms[a->kind][2]);
}

static void write_dim(const np_builder *b, np_text *text, np_dim d)
{
    if (np_dim_is_number(d)) {
        np_text_print(text, "%" PRId64, d.code);
        return;
    }
    const polynomial *p = polynomial_of(b, d);
    for (int t = 0; t < p->count && text->length + 1 < text->capacity; t++) {
        const term *at = &p->terms[t];
        int64_t magnitude = at->coefficient < 0 ? -at->coefficient : at->coefficient;
        np_text_print(text, "%s", at->coefficient < 0 ? "-" : t > 0 ? "+" : "");
        bool numbered = magnitude != 1 || !at->factors[0];
        if (numbered) {
            np_text_print(text, "%" PRId64, magnitude);
        }
        for (int f = MAX_FACTORS - 1; f >= 0; f--) {
            if (at->factors[f]) {
                np_text_print(text, "%s", numbered ? "*" : "");
                write_atom(b, text, atom_of(b, at->factors[f]));
                numbered = true;
            }
        }
    }
}

const char *np_dim_text(np_builder *b, np_dim d)
{
    char buffer[160];
    np_text text = np_text_over(buffer, sizeof buffer);
    write_dim(b, &text, d);
    return np_region_text(b->region, buffer);
}
