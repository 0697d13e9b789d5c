/* For each code, graphs that provoke it and the same with its fix. */
#include "estimates.h"

#define GRAPH(inputs, y) "inputs: {" inputs "}\noutputs: {y: '" y "'}\n"
#define INPUT(name, type, shape) #name ": {type: " #type ", shape: [" shape "]}, "
#define VECTOR INPUT(x, f32, "N")
#define SQUARE INPUT(x, f32, "N, N")
#define PHOTO INPUT(x, u8, "N, N, 3")

#define CHAIN GRAPH(VECTOR, "clip((x * x + x) * 0.5 - sqrt(abs(x - 1)), 0, 1) * x")
#define SCALE GRAPH(VECTOR, "x * 0.75 + x * x")
#define WAVES GRAPH(VECTOR, "sin(x) * exp(-x) + tanh(x)")
#define TONES GRAPH(PHOTO, "from_float(sqrt(to_float(x) * [1.3, 1.1, 0.9]), u8)")
#define BLUR GRAPH(SQUARE, "x + (x - gaussian_blur(x, 2)) * 1.5")
#define ROWS GRAPH(INPUT(x, f32, "N, 64"), "softmax(layer_normalization(x, 1) * 2)")
#define POINTS GRAPH(INPUT(x, f32, "N, 3"), "x * 0.99 + [0, -0.1, 0]")
#define PRODUCT GRAPH(SQUARE INPUT(w, f32, "N, N"), "matmul(x, w)")
#define LAYER GRAPH(INPUT(x, f32, "16, N") INPUT(w, f32, "N, N"), "relu(matmul(x, transpose(w)))")
#define CONV GRAPH(INPUT(x, f32, "1, N, 14, 14") INPUT(w, f32, "N, N, 3, 3"), "conv(x, w)")

#define GAINED(type) GRAPH(VECTOR INPUT(k, type, "1"), "cast(sqrt(abs(x * k + 1)) * x, f32)")
#define WAVED(type) GRAPH(SQUARE INPUT(k, type, "N"), "cast(exp(-x * k) + x, f32)")
#define COUNTED(type) GRAPH(INPUT(x, i32, "N") INPUT(k, type, "1"), "cast((x * k + 7) * x, f32)")
#define BLURRED(type) GRAPH(INPUT(x, f64, "N, N"), "gaussian_blur(cast(x, " #type "), 2)")
#define SQUARED(type) GRAPH(INPUT(x, i32, "N, N"), "matmul(cast(x, " #type "), cast(x, " #type "))")

#define AROUND(middle) GRAPH(VECTOR, "sqrt(" middle ") * 3")
#define SHADED(middle) GRAPH(PHOTO, "from_float(" middle " + 0.1, u8)")
#define STAGES(outputs)                                                                 \
    "inputs: {" SQUARE "}\nnodes: {soft: 'gaussian_blur(x, 1)', y: 'sobel(soft).dx'}\n" \
    "outputs: [" outputs "]\n"

const estimate_case estimate_cases[] = {
    {"replanned",
     "chain",
     {100, 20000},
     {CHAIN, .changes_shape = true},
     {.changes_shape = true, .prepares_range = true}},
    {"replanned",
     "blur",
     {20, 200},
     {BLUR, .changes_shape = true},
     {.changes_shape = true, .prepares_range = true}},
    {"replanned",
     "rows",
     {8, 300},
     {ROWS, .changes_shape = true},
     {.changes_shape = true, .prepares_range = true}},
    {"weights_repacked", "layer", {128, 512, 1024}, {LAYER}, {.has_constant_w = true}},
    {"weights_repacked", "convolution", {64, 256}, {CONV}, {.has_constant_w = true}},
    {"copied_operand", "field of a struct", {1000, 100000}, {POINTS, .spacing = 3}},
    {"copied_operand", "every other row", {256, 1024}, {BLUR, .spacing = 2}},
    {"copied_operand", "misaligned", {30000, 3000000}, {CHAIN, .is_misaligned = true}},
    {"output_allocated", "freed at once", {256, 10000000}, {SCALE, .held_outputs = 1}},
    {"output_allocated", "freed later", {256, 1024}, {TONES, .held_outputs = 32}},
    {"fusion_broken",
     "callback in a chain",
     {10000, 2000000},
     {AROUND("halve(x * x + 1)")},
     {AROUND("(x * x + 1) * 0.5")}},
    {"fusion_broken",
     "callback in an image",
     {100, 1000},
     {SHADED("halve(to_float(x))")},
     {SHADED("to_float(x) * 0.5")}},
    {"fusion_broken", "needless output", {512, 2048}, {STAGES("y, soft")}, {STAGES("y")}},
    {"wide_type", "f64 gain", {4000, 1000000}, {GAINED(f64)}, {GAINED(f32)}},
    {"wide_type", "f64 row", {64, 512}, {WAVED(f64)}, {WAVED(f32)}},
    {"wide_type", "i64 factor", {4000, 1000000}, {COUNTED(i64)}, {COUNTED(i32)}},
    {"slow_path", "f64 blur", {100, 700}, {BLURRED(f64)}, {BLURRED(f32)}},
    {"slow_path", "integer product", {64, 256}, {SQUARED(i32)}, {SQUARED(f32)}},
    {"slow_path", "scalar product", {64, 256}, {PRODUCT, "scalar"}},
    {"slow_path", "scalar image", {100, 1000}, {TONES, "scalar"}},
    {"slow_path", "chain, no JIT", {4000, 1000000}, {CHAIN, .without_jit = true}},
    {"slow_path", "image, no JIT", {100, 1000}, {TONES, .without_jit = true}},
    {"slow_path", "waves, no JIT", {4000, 400000}, {WAVES, .without_jit = true}},
    {"slow_path", "points, no JIT", {1000, 100000}, {POINTS, .without_jit = true}},
    {"thread_count", "product on one", {384, 768}, {PRODUCT}, {.threads = -1}},
    {"thread_count",
     "waves on one",
     {500000, 4000000},
     {WAVES, .threads = 1, .context_threads = -1},
     {.threads = -1}},
    {"thread_count", "blur on 256", {512, 1500}, {BLUR, .threads = 256}, {.threads = -1}},
    {"denormals",
     "scale",
     {4000, 100000},
     {SCALE, .has_denormals = true},
     {.has_denormals = true, .flushes = true}},
    {"denormals",
     "blur",
     {64, 300},
     {BLUR, .has_denormals = true},
     {.has_denormals = true, .flushes = true}},
    {"over_budget", "f64 blur", {100, 700}, {BLURRED(f64), .has_budget = true}, {BLURRED(f32)}},
    {"over_budget", "f64 row", {64, 512}, {WAVED(f64), .has_budget = true}, {WAVED(f32)}},
    {NULL},
};
