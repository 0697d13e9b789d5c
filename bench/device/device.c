/* Fused maps as a share of a device's own copy bandwidth, and f32 products beside cuBLAS. Inputs
 * and outputs stay on the device. Each time is the median of calls that wait for it.
 * usage: neap_device DEVICE [--small] */
#include "base/device.h"
#include "base/checked.h"
#include "base/cpu.h"

#include "bench/device/cublas.h"

#include <math.h>
#include <neap/neap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PORTS = 3, FEWEST_CALLS = 3, MOST_CALLS = 200, NANOSECONDS_EACH = 300000000 };

/* Far more than a cache holds. --small divides a product's sizes, and this by the square. */
enum { MAP_ELEMENTS = 3 << 24, SMALL_DIVISOR = 8 };

static const struct {
    const char *name, *graph;
    neap_type type;
    int channels;
} maps[] = {
    {"scale", "inputs: {a: {}}\nnodes: {y: a * 3}\noutputs: [y]", NEAP_F32, 1},
    {"chain",
     "inputs: {a: {}, b: {}, c: {}}\noutputs: [y]\n"
     "nodes: {y: 'clip((a * b + c) * 0.5 - sqrt(abs(a - b)), 0, 1) * c'}",
     NEAP_F32, 1},
    {"motion",
     "inputs: {x: {}, v: {}}\nparams: {dt: 0.016, gravity: [0, -9.81, 0]}\noutputs: [y, w]\n"
     "nodes: {w: v + gravity * dt, y: x + w * dt}",
     NEAP_F32, 3},
    {"tint",
     "inputs: {a: {}}\nparams: {gain: [1.3, 1.1, 0.9]}\noutputs: [y]\n"
     "nodes: {y: 'from_float(to_float(a) * gain, u8)'}",
     NEAP_U8, 3},
};

static const struct {
    int m, n, k;
} products[] = {{512, 512, 512},  {1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096},
                {64, 4096, 4096}, {1, 4096, 4096},    {4096, 1, 4096}};

typedef struct bench {
    neap_context *context;
    np_device *device;
    int divisor;
    neap_error error;
} bench;

typedef struct work {
    bench *b;
    neap_pipeline *pipeline;
    neap_tensor *inputs[MOST_PORTS], *outputs[MOST_PORTS];
    size_t bytes; /* of all of those */
} work;

typedef struct copying {
    bench *b;
    np_block from, to;
    size_t bytes;
} copying;

static void check(const bench *b, neap_status status)
{
    if (status != NEAP_OK) {
        (void)fprintf(stderr, "%s\n", b->error.message);
        exit(1);
    }
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static double median_ns(void (*call)(void *user), void *user)
{
    int64_t times[MOST_CALLS], total = 0;
    size_t count = 0;
    call(user);
    while (count < FEWEST_CALLS || (count < MOST_CALLS && total < NANOSECONDS_EACH)) {
        int64_t start = np_clock();
        call(user);
        total += times[count++] = np_clock() - start;
    }
    qsort(times, count, sizeof *times, compare_times);
    size_t middle = count / 2;
    return (double)times[middle];
}

static void wait_for_device(bench *b)
{
    check(b, b->device->calls->wait(b->device->user, NULL, &b->error));
}

static void copy_once(void *user)
{
    copying *c = user;
    const np_device *device = c->b->device;
    neap_buffer to = np_block_at(&c->to, 0), from = np_block_at(&c->from, 0);
    check(c->b, device->calls->copy(device->user, &to, &from, c->bytes, &c->b->error));
    wait_for_device(c->b);
}

/* In GB/s, of the driver's copy that reads and writes this many bytes in all. */
static double copy_bandwidth(bench *b, size_t bytes)
{
    copying c = {b, {b->device}, {b->device}, bytes / 2};
    check(b, np_block_reserve(&c.from, c.bytes, &b->error));
    check(b, np_block_reserve(&c.to, c.bytes, &b->error));

    /* Memory that was never written might not be there to read. */
    copy_once(&(copying){b, c.to, c.from, c.bytes});
    double bandwidth = (double)bytes / median_ns(copy_once, &c);
    np_block_release(&c.from);
    np_block_release(&c.to);
    return bandwidth;
}

static neap_tensor *resident_input(bench *b, const neap_spec *spec, int64_t seed)
{
    neap_tensor *tensor = NULL;
    check(b, neap_tensor_create_on(b->context, b->device->about.name, spec, &tensor, &b->error));
    void *data = neap_tensor_edit(tensor);
    for (int64_t i = 0, count = neap_tensor_count(tensor); i < count; i++) {
        int64_t number = (i + seed) * 7919 % 1009;
        if (spec->type == NEAP_U8) {
            ((uint8_t *)data)[i] = (uint8_t)number;
        } else {
            ((float *)data)[i] = (float)number / 1009 - 0.5F;
        }
    }
    return tensor;
}

static work prepare(bench *b, const char *text, const neap_spec *inputs)
{
    work w = {b};
    neap_graph *graph = NULL;
    neap_spec outputs[MOST_PORTS];
    const char *device = b->device->about.name;
    neap_compile_options options = {sizeof options, .device = device, .fallback = NEAP_OFF};
    check(b, neap_graph_parse_yaml(b->context, text, strlen(text), NULL, &graph, &b->error));
    check(b, neap_pipeline_create(graph, &options, &w.pipeline, &b->error));
    neap_graph_release(graph);
    check(b, neap_pipeline_prepare(w.pipeline, inputs, outputs, &b->error));
    for (size_t i = 0; i < neap_pipeline_port_count(w.pipeline, NEAP_INPUTS); i++) {
        w.inputs[i] = resident_input(b, &inputs[i], (int64_t)i);
        w.bytes += neap_tensor_bytes(w.inputs[i]);
    }
    for (size_t i = 0; i < neap_pipeline_port_count(w.pipeline, NEAP_OUTPUTS); i++) {
        check(b, neap_tensor_create_on(b->context, device, &outputs[i], &w.outputs[i], &b->error));
        w.bytes += neap_tensor_bytes(w.outputs[i]);
    }
    return w;
}

static void run_once(void *user)
{
    work *w = user;
    check(w->b, neap_pipeline_run(w->pipeline, w->inputs, w->outputs, &w->b->error));
    wait_for_device(w->b);
}

static void release(const work *w)
{
    neap_pipeline_release(w->pipeline);
    for (int i = 0; i < MOST_PORTS; i++) {
        neap_tensor_release(w->inputs[i]);
        neap_tensor_release(w->outputs[i]);
    }
}

static void time_maps(bench *b)
{
    printf("%-20s %10s %10s %10s %8s\n", "map", "us", "GB/s", "copy GB/s", "share");
    for (size_t i = 0; i < NP_COUNT(maps); i++) {
        int64_t count = MAP_ELEMENTS / b->divisor / b->divisor * (maps[i].type == NEAP_U8 ? 4 : 1);
        neap_spec spec = {maps[i].type, 2, {count / maps[i].channels, maps[i].channels}};
        work w = prepare(b, maps[i].graph, (neap_spec[]){spec, spec, spec});
        double ns = median_ns(run_once, &w), bandwidth = (double)w.bytes / ns;
        release(&w);
        double copy = copy_bandwidth(b, w.bytes);
        printf("%-20s %10.1f %10.1f %10.1f %7.0f%%\n", maps[i].name, ns / 1e3, bandwidth, copy,
               100 * bandwidth / copy);
    }
}

/* Ends the row with cuBLAS's speed, ours as a share of it, and how far the results differ. */
static void time_peer(const work *w, cublas_product *peer, double operations, double our_ns)
{
    double ns = median_ns(cublas_product_run, peer), difference = 0;
    const float *ours = neap_tensor_data(w->outputs[0]);
    void *theirs = NULL;
    check(w->b,
          neap_allocate(w->b->context, neap_tensor_bytes(w->outputs[0]), &theirs, &w->b->error));
    cublas_product_finish(peer, theirs);
    for (int64_t i = 0, count = neap_tensor_count(w->outputs[0]); i < count; i++) {
        double gap = fabs((double)ours[i] - ((const float *)theirs)[i]);
        difference = gap > difference || isnan(gap) ? gap : difference;
    }
    neap_free(theirs);
    printf(" %10.1f %7.0f%% %11.1e", operations / ns, 100 * ns / our_ns, difference);
}

static void time_products(bench *b)
{
    bool is_cuda = strncmp(b->device->about.name, "cuda:", 5) == 0;
    for (size_t i = 0; i < NP_COUNT(products); i++) {
        int m = (int)np_ceil_div(products[i].m, b->divisor), k = products[i].k / b->divisor;
        int n = (int)np_ceil_div(products[i].n, b->divisor);
        work w = prepare(b, "inputs: {x: {}, w: {}}\nnodes: {y: 'matmul(x, w)'}\noutputs: [y]",
                         (neap_spec[]){{NEAP_F32, 2, {m, k}}, {NEAP_F32, 2, {k, n}}});
        double ns = median_ns(run_once, &w), operations = 2.0 * m * n * k;
        cublas_product *peer = is_cuda ? cublas_product_create(b->device->about.index, m, n, k,
                                                               neap_tensor_data(w.inputs[0]),
                                                               neap_tensor_data(w.inputs[1]))
                                       : NULL;
        if (i == 0) {
            printf("\n%-20s %10s %10s%s\n", "product, M x N x K", "us", "GFLOP/s",
                   peer ? "     cuBLAS    share  difference" : "");
        }
        printf("%4d x %4d x %4d   %10.1f %10.1f", m, n, k, ns / 1e3, operations / ns);
        if (peer) {
            time_peer(&w, peer, operations, ns);
        }
        printf("\n");
        release(&w);
    }
}

int main(int argc, char **argv)
{
    bool is_small = argc == 3 && strcmp(argv[2], "--small") == 0;
    if (argc != 2 && !is_small) {
        (void)fprintf(stderr, "usage: neap_device DEVICE [--small]\n");
        return 2;
    }
    bench b = {.divisor = is_small ? SMALL_DIVISOR : 1};
    const neap_device *device = NULL;
    check(&b, neap_context_create(NULL, &b.context, &b.error));
    check(&b, neap_device_find(b.context, argv[1], &device, &b.error));
    if (device->kind != NEAP_DEVICE_GPU) {
        (void)fprintf(stderr, "%s is no GPU; `neap info` lists the devices\n", device->name);
        neap_context_release(b.context);
        return 2;
    }
    b.device = (np_device *)device;
    printf("%s: %s\n\n", device->name, device->description);
    time_maps(&b);
    time_products(&b);
    neap_context_release(b.context);
    return 0;
}
