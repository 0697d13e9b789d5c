/* The linker sends two of the JIT's calls here, so that its code runs between the strict caller and
 * the greedy callee of convention.s. */
#include "backends/cpu/jit/jit.h"
#include "backends/cpu/jit/call_out.h"
#include "backends/cpu/jit/function.h"

#include "harness.h"

enum { KEPT_WORDS = 8 + 2 * 10, MOST = 64, INPUTS = 10, COUNT = 1003 };

typedef void map_function(const np_map_code *code, np_map_call *call);
typedef void call_out_function(const np_call_out *out, const np_map_call *call, int64_t columns);

void call_with_registers(const np_map_code *code, np_map_call *call, map_function *function,
                         uint64_t registers[KEPT_WORDS]);
call_out_function greedy_call_out;
void forward_call_out(const np_call_out *out, const np_map_call *call, int64_t columns,
                      uintptr_t stack);
bool __real_np_jit_finish(np_sink *sink), __wrap_np_jit_finish(np_sink *sink);
const void *__real_np_jit_generate(np_jit_function *f, np_map_hints hints);
const void *__wrap_np_jit_generate(np_jit_function *f, np_map_hints hints);

static struct {
    bool is_on;
    int function_count, call_out_count;
    np_map_code functions[MOST];
    struct {
        const np_call_out *place;
        call_out_function *run;
    } call_outs[MOST];
    int calls, calls_out, violations;
} watch;

void forward_call_out(const np_call_out *out, const np_map_call *call, int64_t columns,
                      uintptr_t stack)
{
    watch.violations += stack % 16 != 8;
    for (int i = 0; i < watch.call_out_count; i++) {
        if (watch.call_outs[i].place == out) {
            watch.calls_out++;
            watch.call_outs[i].run(out, call, columns);
        }
    }
}

static void call_strictly(const np_map_code *code, np_map_call *call)
{
    uint64_t before[KEPT_WORDS];
    uint64_t after[KEPT_WORDS];
    for (uint64_t i = 0; i < KEPT_WORDS; i++) {
        before[i] = after[i] = (i + 1) * 0x0123456789abcdefU;
    }
    for (int i = 0; i < watch.function_count; i++) {
        if (watch.functions[i].state == code->state) {
            watch.calls++;
            call_with_registers(code, call, watch.functions[i].run, after);
            break;
        }
    }
    watch.violations += memcmp(before, after, sizeof before) != 0;
}

const void *__wrap_np_jit_generate(np_jit_function *f, np_map_hints hints)
{
    for (size_t i = 0; watch.is_on && i < f->graph->call_outs.count; i++) {
        np_call_out *out = (np_call_out *)f->graph->call_outs.items[i];
        EXPECT(watch.call_out_count < MOST);
        watch.call_outs[watch.call_out_count].place = out;
        watch.call_outs[watch.call_out_count++].run = out->run;
        out->run = greedy_call_out;
    }
    return __real_np_jit_generate(f, hints);
}

bool __wrap_np_jit_finish(np_sink *sink)
{
    const np_jit_batch *batch = sink->backend_state;
    const bool succeeded = __real_np_jit_finish(sink);
    for (size_t i = 0; watch.is_on && batch && i < batch->count; i++) {
        EXPECT(succeeded && watch.function_count < MOST);
        watch.functions[watch.function_count++] = *batch->items[i].code;
        batch->items[i].code->run = call_strictly;
    }
    return succeeded;
}

static MEMORY_BASIC_INFORMATION pages_of_first_function(void)
{
    const void *address;
    memcpy((void *)&address, (const void *)&watch.functions[0].run, sizeof address);
    MEMORY_BASIC_INFORMATION pages;
    EXPECT(VirtualQuery(address, &pages, sizeof pages) > 0);
    return pages;
}

/* Ten streams take every general register, and the constants take the highest vector registers. A
 * remainder is a call out. */
static void generated_code_keeps_the_convention(void)
{
    static const char graph[] =
        "inputs: {a: &v {type: f32, shape: [N]}, b: *v, c: *v, d: *v, e: *v, f: *v, g: *v, h: *v,\n"
        "         i: *v, j: *v}\n"
        "nodes:\n"
        "  y: a * 2 + b * 3 + c * 4 + d * 5 + e % 7 + f * 6 + g * 8 + h * 9 + i * 10 + j * 11\n"
        "outputs: [y]\n";
    neap_context *own = NULL;
    neap_context_options options = {sizeof options, .threads = 1, .ignore_environment = true};
    EXPECT_OK(neap_context_create(&options, &own, &error));
    neap_pipeline *pipeline = compile_yaml(own, graph, &error);
    EXPECT(pipeline);
    neap_tensor *inputs[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        inputs[i] = counting_floats(own, COUNT);
    }
    neap_tensor *y = NULL;
    watch.is_on = true;
    EXPECT_OK(neap_pipeline_run(pipeline, inputs, &y, &error));
    watch.is_on = false;
    EXPECT(watch.calls > 0 && watch.calls_out > 0);
    EXPECT(watch.violations == 0);
    for (int i = 0; i < COUNT; i++) {
        EXPECT(((const float *)neap_tensor_data(y))[i] == (float)(58 * i + i % 7));
    }
    EXPECT(pages_of_first_function().Protect == PAGE_EXECUTE_READ);

    for (int i = 0; i < INPUTS; i++) {
        neap_tensor_release(inputs[i]);
    }
    neap_tensor_release(y);
    neap_pipeline_release(pipeline);
    neap_context_release(own);
    EXPECT(pages_of_first_function().State == MEM_FREE);
}

const test jit_tests[] = {TEST(generated_code_keeps_the_convention), {0}};
