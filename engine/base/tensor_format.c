#include "base/checked.h"
#include "base/element.h"
#include "base/float_mode.h"
#include "base/tensor.h"
#include "base/text.h"
#include <inttypes.h>

#define MOST_SHOWN 256
#define WIDEST_EDGE 3

typedef struct printer {
    np_text text;
    const neap_tensor *tensor;
    int64_t edge; /* how many items show at each end of an axis */
} printer;

static void add_spec(np_text *text, const neap_spec *spec)
{
    np_text_print(text, "%s[", neap_type_name(spec->type));
    for (int axis = 0; axis < spec->rank && axis < NEAP_MAX_RANK; axis++) {
        np_text_print(text, "%s%" PRId64, axis > 0 ? ", " : "", spec->shape[axis]);
    }
    np_text_add(text, "]", 1);
}

char *neap_spec_format(const neap_spec *spec, char *text, size_t capacity)
{
    np_text out = np_text_over(text, capacity);
    add_spec(&out, spec);
    return text;
}

static int64_t count_shown(const neap_spec *spec, int64_t edge)
{
    int64_t count = 1;
    for (int axis = 0; axis < spec->rank; axis++) {
        count *= np_least(spec->shape[axis], 2 * edge);
    }
    return count;
}

static int64_t choose_edge(const neap_tensor *tensor)
{
    int64_t edge = tensor->count <= MOST_SHOWN ? MOST_SHOWN : WIDEST_EDGE;
    while (edge > 1 && count_shown(&tensor->spec, edge) > MOST_SHOWN) {
        edge--;
    }
    return edge;
}

static void add_element(np_text *text, const char *element, neap_type type)
{
    char digits[NP_NUMBER_TEXT];
    if (neap_type_is_float(type)) {
        np_text_print(text, "%s", np_format_float(np_element_float(element, type), type, digits));
    } else if (type == NEAP_BOOL) {
        np_text_print(text, "%s", np_element_int(element, type) ? "true" : "false");
    } else {
        np_text_print(text, "%" PRId64, np_element_int(element, type));
    }
}

static void add_items(printer *p, const char *first, int axis)
{
    const neap_spec *spec = &p->tensor->spec;
    if (axis == spec->rank) {
        add_element(&p->text, first, spec->type);
        return;
    }
    const char *separator = axis == 0 && spec->rank > 1 ? ",\n " : ", ";
    int64_t size = spec->shape[axis];
    np_text_add(&p->text, "[", 1);
    for (int64_t i = 0; i < size; i++) {
        if (i == p->edge && size > 2 * p->edge) {
            np_text_print(&p->text, "%s...", separator);
            i = size - p->edge;
        }
        np_text_print(&p->text, "%s", i > 0 ? separator : "");
        add_items(p, first + i * p->tensor->strides[axis], axis + 1);
    }
    np_text_add(&p->text, "]", 1);
}

char *neap_tensor_format(const neap_tensor *tensor, char *text, size_t capacity)
{
    printer p = {np_text_over(text, capacity), tensor, choose_edge(tensor)};
    add_spec(&p.text, &tensor->spec);
    if (tensor->count == 0) {
        np_text_add(&p.text, " []", 3);
        return text;
    }
    np_text_add(&p.text, tensor->spec.rank > 1 ? "\n" : " ", 1);
    np_float_mode mode = np_float_mode_enter(false);
    add_items(&p, neap_tensor_data(tensor), 0);
    np_float_mode_leave(mode);
    return text;
}
