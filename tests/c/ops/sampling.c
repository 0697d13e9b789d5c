#include "support/ops.h"

#include <math.h>

enum { LINEAR, NEAREST, CUBIC };
enum { ZEROS, BORDER, REFLECTION };

typedef struct grid_case {
    neap_arg x, grid;
    int mode, padding;
    bool corners;
} grid_case;

static double weight_at(int mode, double position, int64_t tap)
{
    double d = fabs(position - (double)tap);
    if (mode == CUBIC) {
        return d < 1   ? (1.25 * d - 2.25) * d * d + 1
               : d < 2 ? ((-0.75 * d + 3.75) * d - 6) * d + 3
                       : 0;
    }
    return mode == LINEAR ? fmax(0, 1 - d) : nearbyint(position) == (double)tap;
}

/* The element that stands in for `tap`, or -1. */
static int64_t padded(const grid_case *c, int64_t tap, int64_t size)
{
    while (tap < 0 || tap >= size) {
        if (c->padding == ZEROS) {
            return -1;
        }
        if (c->padding == BORDER || size == 1) {
            return tap < 0 ? 0 : size - 1;
        }
        tap = tap < 0 ? -tap - !c->corners : 2 * size - 1 - c->corners - tap;
    }
    return tap;
}

static double sampled(const grid_case *c, int64_t point, int axis, int64_t position)
{
    const neap_spec *spec = neap_tensor_spec(c->x.as.tensor);
    if (axis == spec->rank) {
        return element_at(c->x, position);
    }
    const int64_t size = spec->shape[axis];
    double unit = (element_at(c->grid, point * (spec->rank - 2) + spec->rank - 1 - axis) + 1) / 2;
    double at = c->corners ? unit * (double)(size - 1) : unit * (double)size - 0.5;
    double sum = 0;
    for (int64_t tap = (int64_t)floor(at) - 1; tap < (int64_t)floor(at) + 3; tap++) {
        int64_t source = padded(c, tap, size);
        if (source >= 0) {
            sum +=
                weight_at(c->mode, at, tap) * sampled(c, point, axis + 1, position * size + source);
        }
    }
    return sum;
}

static void check_grid(const char *x_spec, const char *grid_spec, const char *result_spec)
{
    static const char *const modes[] = {"linear", "nearest", "cubic"};
    static const char *const paddings[] = {"zeros", "border", "reflection"};
    grid_case c = {RANDOM(x_spec, -1, 1), RANDOM(grid_spec, -2.5, 2.5)};
    const neap_spec *spec = neap_tensor_spec(c.x.as.tensor);
    const int64_t channels = spec->shape[1], planes = spec->shape[0] * channels;
    const int64_t points = neap_tensor_count(c.grid.as.tensor) / spec->shape[0] / (spec->rank - 2);
    for (int variant = 0; variant < 18; variant++) {
        c.mode = variant % 3;
        c.padding = variant / 3 % 3;
        c.corners = variant >= 9;
        double expected[256];
        for (int64_t i = 0; i < planes * points; i++) {
            expected[i] = sampled(&c, i / points / channels * points + i % points, 2, i / points);
        }
        assert_op_near(OP("grid_sample", c.x, c.grid, TEXT(modes[c.mode]),
                          TEXT(paddings[c.padding]), BOOL(c.corners)),
                       1e-5, tensor_of(result_spec, expected, (size_t)(planes * points)));
    }
}

static void grids_match_plain_loops(void **state)
{
    (void)state;
    check_grid("f64[1, 2, 1]", "f64[1, 9, 1]", "f64[1, 2, 9]");
    check_grid("f32[2, 3, 4, 5]", "f32[2, 3, 7, 2]", "f32[2, 3, 3, 7]");
    check_grid("f32[1, 2, 3, 2, 4]", "f32[1, 3, 3, 5, 3]", "f32[1, 2, 3, 3, 5]");
}

static void wild_points_stay_inside(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 1, 2]", 3, 5);
    neap_arg grid = TENSOR("f32[1, 4, 1]", INFINITY, -1e30, NAN, 0);
    assert_op(OP("grid_sample", x, grid), TENSOR("f32[1, 1, 4]", 0, 0, NAN, 4));
    assert_op(OP("grid_sample", x, grid, TEXT("linear"), TEXT("border")),
              TENSOR("f32[1, 1, 4]", 5, 3, NAN, 4));
    assert_op(OP("grid_sample", TENSOR("u8[1, 1, 2]", 3, 6), grid),
              TENSOR("u8[1, 1, 4]", 0, 0, 0, 4));
    assert_op_fails(OP("grid_sample", x, COUNTING("f32[1, 4, 2]")), NEAP_ERROR_SHAPE, "grid");
    assert_op_fails(OP("grid_sample", COUNTING("f32[1, 1, 0]"), grid), NEAP_ERROR_SHAPE, "empty");
}

static void textures_have_their_texels_between_the_edges(void **state)
{
    (void)state;
    neap_arg image = COUNTING("u8[2, 2, 3]");
    assert_op(OP("sample", image, TENSOR("f32[2, 2]", 0.75, 0.25, 0.5, 0.5)),
              TENSOR("f32[2, 3]", 3, 4, 5, 4.5, 5.5, 6.5));
    assert_op(OP("sample", image, FLOATS(0.5, 0.5), TEXT("nearest")), TENSOR("f32[3]", 9, 10, 11));
    assert_op(OP("sample", TENSOR("f32[1, 4]", 0, 0, 16, 0), FLOATS(0.5, 0.5), TEXT("cubic")),
              TENSOR("f32[]", 9));
    assert_op_fails(OP("sample", image, FLOATS(0, 0, 0)), NEAP_ERROR_SHAPE, "size 2");
}

static void each_border_continues_a_texture(void **state)
{
    (void)state;
    neap_arg row = TENSOR("f32[1, 4]", 1, 2, 3, 4);
    neap_arg uv = TENSOR("f32[3, 2]", -0.375, 0.5, 1, 0.5, 1.375, 0.5);
    assert_op(OP("sample", row, uv), TENSOR("f32[3]", 1, 4, 4));
    assert_op(OP("sample", row, uv, NAMED("border", TEXT("wrap"))), TENSOR("f32[3]", 3, 2.5, 2));
    assert_op(OP("sample", row, uv, NAMED("border", TEXT("reflect"))), TENSOR("f32[3]", 3, 3.5, 2));
    assert_op(OP("sample", row, uv, NAMED("border", TEXT("mirror"))), TENSOR("f32[3]", 2, 4, 3));
    assert_op(OP("sample", row, uv, TEXT("linear"), TEXT("constant"), FLOAT(9)),
              TENSOR("f32[3]", 9, 6.5, 9));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_match_plain_loops),
        cmocka_unit_test(wild_points_stay_inside),
        cmocka_unit_test(textures_have_their_texels_between_the_edges),
        cmocka_unit_test(each_border_continues_a_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
