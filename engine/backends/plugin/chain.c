/* Puts primitives into the public form, in which they and their attributes go by name. */
#include "backends/plugin/plugin.h"

#include "ir/dim_range.h"

typedef struct describer {
    np_region *region;
    const np_builder *b;
    NP_LIST(neap_arg) attributes;
} describer;

const char *np_link_name(const np_link *link)
{
    static const char *const reductions[] = {"reduce_sum", "reduce_prod", "reduce_min",
                                             "reduce_max"};
    static const char *const pools[] = {"average_pool", "average_pool", "max_pool", NULL};
    switch (link->kind) {
    case NP_MAP:
        return link->details.map.opcode == NK_CHECK_INDEX
                   ? NULL
                   : nk_opcode_name(link->details.map.opcode);
    case NP_REDUCE:
        return reductions[link->details.reduce.reduction];
    case NP_MATMUL:
        return "matmul";
    case NP_CONV:
        return link->details.conv.transposed ? "conv_transpose" : "conv";
    case NP_POOL:
        return pools[link->details.pool.pooling];
    default:
        return NULL;
    }
}

static int64_t size_of(const describer *d, np_dim size)
{
    return d->b ? np_dim_at_most(d->b, size) : size.code;
}

static void add(describer *d, const char *name, neap_arg arg)
{
    arg.name = name;
    NP_PUSH(d->region, &d->attributes, arg);
}

static void add_window(describer *d, const np_window *window)
{
    static const char *const names[] = {"kernel_shape", "strides", "dilations", "pads"};
    const size_t rank = (size_t)window->rank;
    neap_arg *numbers = NP_NEW(d->region, neap_arg, 5 * rank);
    for (size_t i = 0; i < rank; i++) {
        const np_window_axis *axis = &window->axes[i];
        const int64_t values[] = {axis->size, axis->stride, axis->dilation,
                                  size_of(d, axis->before), size_of(d, axis->after)};
        for (size_t k = 0; k < NP_COUNT(values); k++) {
            numbers[k * rank + i] = neap_arg_int(values[k]);
        }
    }
    for (size_t k = 0; k < NP_COUNT(names); k++) {
        add(d, names[k], neap_arg_list(numbers + k * rank, k == 3 ? 2 * rank : rank));
    }
}

static void add_attributes(describer *d, const np_link *link)
{
    static const char *const roundings[] = {"zero", "nearest", "down", "up"};
    if (link->kind == NP_MAP && link->details.map.opcode == NK_CONVERT) {
        add(d, "rounding", neap_arg_text(roundings[link->details.map.rounding]));
        add(d, "saturate", neap_arg_bool(link->details.map.saturate));
    } else if (link->kind == NP_CONV) {
        add_window(d, &link->details.conv.window);
        add(d, "group", neap_arg_int(link->details.conv.groups));
    } else if (link->kind == NP_POOL) {
        add_window(d, &link->details.pool.window);
        add(d, "count_include_pad",
            neap_arg_bool(link->details.pool.pooling == NP_POOL_PADDED_AVERAGE));
    }
}

static neap_view row_major(const describer *d, const np_link_tensor *tensor, bool is_passed)
{
    neap_view view = {{(neap_type)tensor->type, (int)tensor->rank}, .is_passed = is_passed};
    for (int64_t axis = tensor->rank - 1, stride = 1; axis >= 0; axis--) {
        view.strides[axis] = stride;
        view.spec.shape[axis] = size_of(d, tensor->shape[axis]);
        stride *= np_most(view.spec.shape[axis], 1);
    }
    return view;
}

static neap_view strided(const describer *d, const np_access *access)
{
    neap_view view = {{access->type, access->rank}};
    for (int axis = 0; axis < access->rank; axis++) {
        view.spec.shape[axis] = size_of(d, (np_dim){access->shape[axis]});
        view.strides[axis] = access->strides[axis];
    }
    return view;
}

neap_primitive *np_describe_chain(np_region *region, const np_builder *b, const np_link *links,
                                  size_t count, const np_access *operands)
{
    neap_primitive *chain = NP_NEW(region, neap_primitive, count);
    for (size_t i = 0; i < count; i++) {
        const np_link *link = &links[i];
        describer d = {region, b};
        neap_view *views = NP_NEW(region, neap_view, link->operand_count);
        for (int k = 0; k < link->operand_count; k++) {
            views[k] = link->passed_operands >> k & 1 ? row_major(&d, &link->passed, true)
                                                      : strided(&d, operands++);
        }
        add_attributes(&d, link);
        chain[i] = (neap_primitive){np_link_name(link),
                                    &link->origin->site,
                                    views,
                                    (size_t)link->operand_count,
                                    row_major(&d, &link->result, i + 1 < count),
                                    d.attributes.items,
                                    d.attributes.count};
    }
    return chain;
}
