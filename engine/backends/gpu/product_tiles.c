/* The tiled form of a product. A group of threads walks the depth in steps. In each it fetches the
 * next slabs of x and w into registers, multiplies the last ones out of local memory, and stores
 * the new ones beside those, so one barrier is enough.
 *
 * A thread's lines are a lane count apart, so that a warp writes neighbouring elements. In a slab
 * they have slots side by side, so that one access to local memory reads up to four. */
#include "backends/gpu/product.h"

enum { BANKS = 32, WIDEST_READ = 4, SECTOR = 8 /* elements that memory delivers together */ };

/* A step takes at least this many cycles, since it waits for memory. */
enum { LATENCY = 400 };

static const np_gpu_tiling tilings[] = {
    {{128, 128}, {8, 8}, 8, 150}, {{64, 64}, {4, 4}, 16, 50}, {{128, 16}, {4, 2}, 16, 36},
    {{32, 32}, {2, 2}, 32, 22},   {{4, 32}, {1, 1}, 64, 9},   {{32, 4}, {1, 1}, 64, 9},
};

/* Where OpenCL runs on a CPU, a group does not fit the registers, and unrolling only doubles the
 * time of a build. */
static const char unrolled_loop[] =
    "#if defined(__OPENCL_VERSION__) && (__x86_64__ || __aarch64__)\n"
    "#define FOR for\n#else\n#define FOR UNROLL for\n#endif";

/* How one factor gets into local memory. Each thread fetches `lines` times `depths` elements. */
typedef struct slab {
    char name;
    int slots, each;  /* lines of the group, and of one thread */
    int lanes, width; /* threads that share those out, and slots in one read */
    int across;       /* threads that share a slot, at neighbouring depths */
    int lines, depths;
    int pitch; /* from depth to depth; such that a warp's stores all go to different banks */
} slab;

static int threads_of(const np_gpu_tiling *t)
{
    return t->lines[0] / t->each[0] * (t->lines[1] / t->each[1]);
}

static slab slab_of(const np_gpu_product *p, const np_gpu_tiling *t, int side)
{
    slab s = {side ? 'w' : 'x', t->lines[side], t->each[side]};
    s.lanes = s.slots / s.each;
    s.width = (int)np_least(s.each, WIDEST_READ);
    s.across = threads_of(t) / s.slots;
    s.pitch = s.slots;
    if (p->factors[side].is_along_depth) {
        s.across = (int)np_most(s.across, SECTOR);
        s.pitch += BANKS / s.across;
    }
    s.lines = s.slots * s.across / threads_of(t);
    s.depths = t->depth / s.across;
    return s;
}

static int64_t count_tiles(const np_gpu_product *p, const np_gpu_tiling *t)
{
    return p->groups * np_ceil_div(p->rows, t->lines[0]) * np_ceil_div(p->columns, t->lines[1]);
}

static bool fits(const np_gpu_product *p, const np_gpu_tiling *t)
{
    const np_device *device = p->k->sink->target->device;
    const int64_t size = (int64_t)neap_type_size(p->stage->result.type);
    const int64_t pitches = slab_of(p, t, 0).pitch + slab_of(p, t, 1).pitch;
    const int64_t most_sums = 256; /* in bytes, for two groups to share the registers */
    return threads_of(t) <= np_gpu_most_threads(device) &&
           2 * pitches * t->depth * size <= np_gpu_local_bytes(device) &&
           size * t->each[0] * t->each[1] <= most_sums;
}

const np_gpu_tiling *np_gpu_choose_tiling(const np_gpu_product *p)
{
    const int units = np_gpu_compute_units(p->k->sink->target->device);
    const np_gpu_tiling *best = NULL;
    int64_t least = INT64_MAX;
    for (const np_gpu_tiling *t = tilings; t < tilings + NP_COUNT(tilings); t++) {
        int64_t step = np_ceil_div(count_tiles(p, t), units) * t->cycles * t->depth, cycles;
        if (NP_MUL_FITS(np_most(step, LATENCY), np_ceil_div(p->depth, t->depth), &cycles) &&
            cycles < least && fits(p, t)) {
            least = cycles;
            best = t;
        }
    }
    return best;
}

/* A slot past the factor's end repeats the last line, whose results go nowhere. */
static void write_lines(const np_gpu_product *p, const slab *s, int side)
{
    np_kernel *k = p->k;
    const char n = s->name;
    const bool along = p->factors[side].is_along_depth;
    const int period = along ? s->across : s->slots;
    np_kernel_line(k,
                   "const int %c_slot = THREAD %c %d, %c_depth = THREAD %c %d;\n"
                   "index %c_lines[%d][KEPT];\n"
                   "term %c_next[%d][%d];",
                   n, along ? '/' : '%', period, n, along ? '%' : '/', period, n, s->lines, n,
                   s->depths, s->lines);
    np_kernel_line(k,
                   "FOR (int l = 0; l < %d; l++) {\n"
                   "index *%c_kept = %c_lines[l];\n"
                   "const int slot = %c_slot + l * %d, read = slot / %d;\n"
                   "line = %s + read %% %d + (read / %d * %d + slot %% %d) * %d;\n"
                   "line = LEAST(line, %s - 1);\n%s\n}",
                   s->lines, n, n, n, s->slots / s->lines, s->width, side ? "left" : "top",
                   s->lanes, s->lanes, s->width, s->width, s->lanes, side ? "columns" : "rows",
                   p->factors[side].of_line);
}

/* Past the depth, -0 times +0 leaves every sum as it is. */
static void write_fetch(const np_gpu_product *p, const slab *s, int side)
{
    const char n = s->name, *exists = p->factors[side].exists;
    np_kernel_line(p->k,
                   "FOR (int q = 0; q < %d; q++) {\n"
                   "const index d = deep + %c_depth + q * %d;\n%s\n"
                   "FOR (int l = 0; l < %d; l++) {\n"
                   "const index *%c_kept = %c_lines[l];\n"
                   "%c_next[q][l] = d < depth && %s ? %s : (term)%s0.0f;\n}\n}",
                   s->depths, n, s->across, p->of_depth, s->lines, n, n, n, exists ? exists : "1",
                   np_gpu_factor_text(p, side), side ? "" : "-");
}

static void write_reads(np_kernel *k, const slab *s, int depth)
{
    const char n = s->name;
    np_kernel_line(k,
                   "term %c_now[%d];\n"
                   "FOR (int i = 0; i < %d; i++)\n"
                   "%c_now[i] = %c_slabs[(held * %d + d) * %d +"
                   " (i / %d * %d + %c_lane) * %d + i %% %d];",
                   n, s->each, s->each, n, n, depth, s->pitch, s->width, s->lanes, n, s->width,
                   s->width);
}

static void write_stores(np_kernel *k, const slab *s, int depth)
{
    const char n = s->name;
    np_kernel_line(k,
                   "FOR (int q = 0; q < %d; q++) FOR (int l = 0; l < %d; l++)\n"
                   "%c_slabs[(held * %d + %c_depth + q * %d) * %d + %c_slot + l * %d] = "
                   "%c_next[q][l];",
                   s->depths, s->lines, n, depth, n, s->across, s->pitch, n, s->slots / s->lines,
                   n);
}

#define EACH_SUM "FOR (int i = 0; i < HIGH; i++) FOR (int j = 0; j < WIDE; j++)\n"

static void write_steps(const np_gpu_product *p, const slab *slabs, int depth)
{
    np_kernel *k = p->k;
    np_kernel_line(k,
                   "term sums[HIGH][WIDE];\n" EACH_SUM "sums[i][j] = 0;\n"
                   "int held = 0;\n"
                   "for (index deep = 0; deep < depth + %d; deep += %d) {\n"
                   "if (deep < depth) {",
                   depth, depth);
    write_fetch(p, &slabs[0], 0);
    write_fetch(p, &slabs[1], 1);
    np_kernel_line(k, "}\nif (deep > 0) {\nFOR (int d = 0; d < %d; d++) {", depth);
    write_reads(k, &slabs[0], depth);
    write_reads(k, &slabs[1], depth);
    np_kernel_line(k, EACH_SUM "sums[i][j] = MULTIPLY_ADD(x_now[i], w_now[j], sums[i][j]);\n}\n}\n"
                               "held ^= 1;\n"
                               "if (deep < depth) {");
    write_stores(k, &slabs[0], depth);
    write_stores(k, &slabs[1], depth);
    np_kernel_line(k, "}\nBARRIER();\n}");
}

/* The loops stay rolled, for the epilogue's code to be there once. Registers cannot be indexed, so
 * the sums move up instead. */
static void write_results(const np_gpu_product *p, const slab *slabs)
{
    np_kernel *k = p->k;
    np_kernel_line(
        k,
        "const index bottom = LEAST(top + %d, rows), right = LEAST(left + %d, columns);\n"
        "for (index row = top + x_lane; row < bottom; row += %d) {\n"
        "line = row;\n%s\n"
        "for (index column = left + w_lane; column < right && first >= 0; column += %d) "
        "{\nsum = sums[0][0];",
        slabs[0].slots, slabs[1].slots, slabs[0].lanes, p->of_result, slabs[1].lanes);
    if (p->factors[0].exists && neap_type_is_float(p->stage->result.type)) {
        /* A zero stood for each missing x, which is wrong beside a weight that is not finite. */
        np_kernel_line(k, "if (sum != sum) {");
        np_gpu_write_chain(p);
        np_kernel_line(k, "}");
    }
    np_gpu_write_result(p);
    np_kernel_line(k, "FOR (int j = 1; j < WIDE; j++) sums[0][j - 1] = sums[0][j];\n}\n"
                      "FOR (int i = 1; i < HIGH; i++) FOR (int j = 0; j < WIDE; j++)\n"
                      "sums[i - 1][j] = sums[i][j];\n}");
}

int64_t np_gpu_write_tiles(const np_gpu_product *p, const np_gpu_tiling *t)
{
    np_kernel *k = p->k;
    const slab slabs[] = {slab_of(p, t, 0), slab_of(p, t, 1)};
    k->threads = threads_of(t);
    np_kernel_line(k, "%s", unrolled_loop);
    NP_KERNEL_NUMBERS(k, "down across", np_ceil_div(p->rows, t->lines[0]),
                      np_ceil_div(p->columns, t->lines[1]));
    np_kernel_line(k,
                   "enum { HIGH = %d, WIDE = %d };\n"
                   "const index top = GROUP / across %% down * %d, left = GROUP %% across * %d;\n"
                   "const index group = GROUP / across / down;\n"
                   "const int x_lane = THREAD / %d, w_lane = THREAD %% %d;\n%s",
                   t->each[0], t->each[1], t->lines[0], t->lines[1], slabs[1].lanes, slabs[1].lanes,
                   p->of_group);
    for (int side = 0; side < 2; side++) {
        np_kernel_local(k, side ? "w_slabs" : "x_slabs", p->stage->result.type,
                        (int64_t)2 * t->depth * slabs[side].pitch);
        write_lines(p, &slabs[side], side);
    }
    write_steps(p, slabs, t->depth);
    write_results(p, slabs);
    return count_tiles(p, t);
}
