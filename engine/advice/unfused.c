#include "advice/unfused.h"

#include "base/text.h"

#include <string.h>

/* In the words, $M stands for the maker and $R for the reader. */
static const struct {
    const char *code, *words;
} reasons[NP_APART_COUNT] = {
    [NP_NOT_APART] = {"", ""},
    [NP_APART_KERNEL] =
        {"own_kernel", "$M runs in a kernel of its own, which cannot do the work of $R as it goes"},
    [NP_APART_WHOLE] = {"needed_whole",
                        "$R can only start on a finished tensor, so $M is stored first"},
    [NP_APART_REPEATS] = {"repeated", "$R reads each element of $M many times, so storing it costs "
                                      "less than computing it again"},
    [NP_APART_SHARED] =
        {"shared", "$M is read in more than one loop, so it is computed once and stored for $R"},
    [NP_APART_TOO_LARGE] = {"too_large", "the step of $R already holds as many operations and "
                                         "operands as run well in one loop, so $M starts another"},
    [NP_APART_LAYOUT] = {"layout", "$R reads $M in another order than it is made in, or only in "
                                   "part, as after a transpose, slice or concat"},
    [NP_APART_STEADY] =
        {"steady", "$M depends only on sizes, so it is computed once and not for each row of $R"},
    [NP_APART_TAKEN] = {"taken", "a step holds one product, convolution or pool and the "
                                 "elementwise work after it, and $M and $R would need more"},
    [NP_APART_ROWS] = {"across_rows", "$R needs more of $M than the rows at hand, so they cannot "
                                      "go through the tensor together"},
    [NP_APART_ONE_ROW] = {"one_row", "$M and $R meet at a reduction that spans the whole tensor or "
                                     "its first axis, so there are no rows to go through together"},
    [NP_APART_LONG_ROWS] = {"long_rows",
                            "the rows of $M are too long to stay in the cache for the next pass"},
    [NP_APART_HALO] = {"kept", "$M is also an output or read by a later step, so it is stored "
                               "whole before the filter in $R reads around each row"},
    [NP_APART_ORDER] = {"not_adjacent", "other steps run between $M and $R"},
    [NP_APART_DEVICE] = {"device", "$M is copied between the memories of two devices for $R"},
    [NP_APART_PHASE] = {"phase", "$M takes several passes, and this one prepares the next"},
    [NP_APART_CALLBACK] = {"callback",
                           "a callback takes and gives whole tensors, so $M is stored before $R "
                           "runs; an operation defined with build would fuse"},
    [NP_APART_CHECK] = {"check_finite",
                        "check_finite looks at each node's result in a step of its own"},
    [NP_APART_FUSION_OFF] = {"fusion_off", "fusion is off"},
    [NP_APART_INDEPENDENT] = {"independent", "no later step reads $M, and $R is separate work"},
};

const char *np_apart_code(np_apart apart)
{
    return reasons[apart].code;
}

static void add_node(np_text *text, const np_origin *origin)
{
    const neap_site *site = &origin->site;
    if (site->node && site->node[0]) {
        np_text_print(text, "'%s'", site->node);
    } else {
        np_text_print(text, "the %s", origin->operation);
    }
    if (site->line) {
        np_text_print(text, " (line %d)", site->line);
    }
}

const char *np_apart_words(np_region *region, np_apart apart, const np_origin *maker,
                           const np_origin *reader)
{
    np_text text = {region};
    const char *rest = reasons[apart].words;
    for (const char *sign; (sign = strchr(rest, '$')) != NULL; rest = sign + 2) {
        np_text_add(&text, rest, (size_t)(sign - rest));
        add_node(&text, sign[1] == 'M' ? maker : reader);
    }
    np_text_print(&text, "%s", rest);
    return text.chars;
}
