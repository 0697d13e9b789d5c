/* The arguments and expected values of support/ops.h. */
#include "support/ops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept {
    struct kept *next;
    neap_tensor *tensor;
    neap_arg items[];
} kept;

static kept *everything;
static neap_context *owner;

static void release_everything(void)
{
    while (everything) {
        kept *next = everything->next;
        neap_tensor_release(everything->tensor);
        free(everything);
        everything = next;
    }
    neap_context_release(owner);
}

neap_context *op_context(void)
{
    if (!owner) {
        neap_error error;
        neap_context_options options = {.size = sizeof options, .threads = 1};
        assert_ok(neap_context_create(&options, &owner, &error));
        assert_int_equal(atexit(release_everything), 0);
    }
    return owner;
}

static kept *keep(size_t item_count)
{
    op_context();
    kept *entry = calloc(1, sizeof *entry + item_count * sizeof(neap_arg));
    if (!entry) {
        abort();
    }
    entry->next = everything;
    everything = entry;
    return entry;
}

neap_arg adopt_tensor(neap_tensor *tensor)
{
    keep(0)->tensor = tensor;
    return neap_arg_tensor(tensor);
}

static neap_tensor *new_tensor(const char *text)
{
    char type[16] = "";
    size_t length = strcspn(text, "[");
    assert_true(length < sizeof type && text[length] == '[');
    memcpy(type, text, length);
    neap_spec spec = {.type = neap_type_parse(type)};
    for (const char *at = text + length + 1; *at != ']'; at += strspn(at, ", ")) {
        char *end = NULL;
        assert_true(spec.rank < NEAP_MAX_RANK);
        spec.shape[spec.rank++] = strtoll(at, &end, 10);
        assert_true(end > at);
        at = end;
    }
    neap_error error;
    neap_tensor *tensor = NULL;
    assert_ok(neap_tensor_create(op_context(), &spec, &tensor, &error));
    return adopt_tensor(tensor).as.tensor;
}

static neap_tensor *tensor_for_values(const char *spec, size_t count)
{
    neap_tensor *tensor = new_tensor(spec);
    if (count != 1 && (int64_t)count != neap_tensor_count(tensor)) {
        fail_msg("%zu values do not fill %s", count, spec);
    }
    return tensor;
}

static void set_element(neap_tensor *tensor, int64_t position, double value)
{
    neap_error error;
    assert_ok(neap_tensor_set_float(tensor, position, value, &error));
}

neap_arg tensor_of(const char *spec, const double *values, size_t count)
{
    neap_tensor *tensor = tensor_for_values(spec, count);
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        set_element(tensor, i, values[count == 1 ? 0 : i]);
    }
    return neap_arg_tensor(tensor);
}

neap_arg int_tensor_of(const char *spec, const int64_t *values, size_t count)
{
    neap_error error;
    neap_tensor *tensor = tensor_for_values(spec, count);
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        assert_ok(neap_tensor_set_int(tensor, i, values[count == 1 ? 0 : i], &error));
    }
    return neap_arg_tensor(tensor);
}

neap_arg counting_tensor(const char *spec)
{
    neap_tensor *tensor = new_tensor(spec);
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        set_element(tensor, i, (double)i);
    }
    return neap_arg_tensor(tensor);
}

neap_arg random_tensor(const char *spec, double least, double most)
{
    static uint64_t seed = 1;
    neap_tensor *tensor = new_tensor(spec);
    bool whole = !neap_type_is_float(neap_tensor_spec(tensor)->type);
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        set_element(tensor, i,
                    whole ? (double)random_between(&seed, (int64_t)least, (int64_t)most)
                          : least + (most - least) * random_unit(&seed));
    }
    return neap_arg_tensor(tensor);
}

double element_at(neap_arg tensor, int64_t position)
{
    assert_true(position >= 0 && position < neap_tensor_count(tensor.as.tensor));
    return neap_tensor_get_float(tensor.as.tensor, position);
}

neap_arg int_list(const int64_t *values, size_t count)
{
    kept *entry = keep(count);
    for (size_t i = 0; i < count; i++) {
        entry->items[i] = neap_arg_int(values[i]);
    }
    return neap_arg_list(entry->items, count);
}

neap_arg float_list(const double *values, size_t count)
{
    kept *entry = keep(count);
    for (size_t i = 0; i < count; i++) {
        entry->items[i] = neap_arg_float(values[i]);
    }
    return neap_arg_list(entry->items, count);
}

static bool elements_match(const neap_tensor *got, const neap_tensor *expected, int64_t position,
                           double tolerance)
{
    if (tolerance == 0 && !neap_type_is_float(neap_tensor_spec(got)->type)) {
        return neap_tensor_get_int(got, position) == neap_tensor_get_int(expected, position);
    }
    double a = neap_tensor_get_float(got, position);
    double b = neap_tensor_get_float(expected, position);
    if (isnan(a) || isnan(b)) {
        return isnan(a) && isnan(b);
    }
    if (tolerance == 0 || isinf(b)) {
        return a == b && !signbit(a) == !signbit(b);
    }
    return fabs(a - b) <= tolerance * fmax(1, fabs(b));
}

void check_tensor(neap_arg got, double tolerance, neap_arg expected, const char *file, int line)
{
    char specs[2][NEAP_SPEC_TEXT];
    neap_spec_format(neap_tensor_spec(got.as.tensor), specs[0], sizeof specs[0]);
    neap_spec_format(neap_tensor_spec(expected.as.tensor), specs[1], sizeof specs[1]);
    if (strcmp(specs[0], specs[1]) != 0) {
        print_error("got %s, expected %s\n", specs[0], specs[1]);
        _fail(file, line);
    }
    for (int64_t i = 0; i < neap_tensor_count(got.as.tensor); i++) {
        if (!elements_match(got.as.tensor, expected.as.tensor, i, tolerance)) {
            char text[NEAP_TENSOR_TEXT];
            print_error("element %lld is %.17g, expected %.17g, in %s\n", (long long)i,
                        element_at(got, i), element_at(expected, i),
                        neap_tensor_format(got.as.tensor, text, sizeof text));
            _fail(file, line);
        }
    }
}
