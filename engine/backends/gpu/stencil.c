/* Stencils, flat across the channels of a row. A group makes a tile of a few rows: the vertical
 * pass goes from registers into lines in local memory, and the horizontal pass reads those. The
 * taps combine in the CPU's order. */
#include "backends/gpu/primitives.h"

#include "ir/stencil.h"

enum { TILE_ROWS = 8, MOST_UNROLLED = 49 };

typedef struct stencil {
    np_kernel k;
    np_stencil_details d;
    const np_stage *stage;
    int64_t channels;
} stencil;

/* Position `at` of n has a phase, which NEXT moves on without dividing. PLACE gives the position
 * inside the image that stands for a phase. */
static const char *border_text(np_border border)
{
    return border == NP_BORDER_REFLECT || border == NP_BORDER_WRAP
               ? "#define PHASE(at, n) (at >= 0 && at < n ? at : (at % PERIOD(n) + PERIOD(n)) % "
                 "PERIOD(n))\n"
                 "#define NEXT(p, n) (p + 1 == PERIOD(n) ? 0 : p + 1)\n"
                 "#define PLACE(p, n) (p < n ? p : PERIOD(n) - p)"
               : "#define PHASE(at, n) at\n#define NEXT(p, n) (p + 1)\n"
                 "#define PLACE(p, n) (p < 0 ? 0 : p < n ? p : n - 1)";
}

static stencil begin(np_sink *sink, const np_stage *stage, np_stencil_details d)
{
    const np_access *x = stage->operands;
    stencil s = {np_kernel_begin(sink), d, stage, x->rank > 2 ? x->shape[2] : 1};
    np_kernel *k = &s.k;
    np_kernel_read(k, "source", x);
    if (stage->operand_count > 1) {
        np_kernel_read(k, "weights", x + 1);
    }
    NP_KERNEL_NUMBERS(k, "rows pixels", x->shape[0], x->shape[1]);
    np_kernel_line(
        k,
        "typedef %s T;\nenum { CHANNELS = %lld, HEIGHT = %d, WIDTH = %d };\n"
        "const index pitch = pixels * CHANNELS;\n#define PERIOD(n) %s\n%s\n"
        "#define FETCH(y, x) (%ssource[PLACE(y, rows) * pitch + PLACE(x, pixels) * "
        "CHANNELS + channel])",
        np_kernel_type(x->type), (long long)s.channels, d.height, d.width,
        d.border == NP_BORDER_WRAP ? "n" : "MOST(2 * n - 2, 1)", border_text((np_border)d.border),
        d.border == NP_BORDER_CONSTANT ? "y < 0 || y >= rows || x < 0 || x >= pixels ? 0 : " : "");
    np_kernel_result(k, stage);
    return s;
}

/* Declares `sum`, over that many taps TAP(i) and the weights from `first` on. */
static void pass(stencil *s, const char *tap, int64_t taps, int first, np_symmetry symmetry)
{
    np_kernel *k = &s->k;
    const char *loop = taps <= MOST_UNROLLED ? "UNROLL for" : "for";
    const long long count = taps, middle = taps / 2;
    np_kernel_line(k, "#undef TAP\n#define TAP(i) %s", tap);
    if (s->d.kind >= NP_STENCIL_MIN) {
        np_kernel_line(k, "T sum = TAP(0); %s (int i = 1; i < %lld; i++) sum = %s_%s(sum, TAP(i));",
                       loop, count, s->d.kind == NP_STENCIL_MIN ? "min" : "max",
                       np_kernel_type(s->stage->result.type));
    } else if (s->d.kind == NP_STENCIL_DENSE || !symmetry || taps < 3 || taps % 2 == 0) {
        np_kernel_line(k,
                       "T sum = weights[%d] * TAP(0);\n"
                       "%s (int i = 1; i < %lld; i++) sum = fma(weights[%d + i], TAP(i), sum);",
                       first, loop, count, first);
    } else {
        np_kernel_line(k,
                       "enum { M = %lld }; T sum = %s;\n%s (int i = 1; i <= M; i++) sum = "
                       "fma(weights[%d + M + i], TAP((M + i)) %c TAP((M - i)), sum);",
                       middle,
                       symmetry == NP_EVEN ? NP_KERNEL_TEXT(k, "weights[%d + M] * TAP(M)", first)
                                           : "-0.0f",
                       loop, first, symmetry == NP_EVEN ? '+' : '-');
    }
}

/* One pass straight from global memory, for a window whose lines are too long to keep. */
static void compile_direct(np_sink *sink, const np_stage *stage, np_stencil_details d, int first,
                           np_symmetry symmetry)
{
    stencil s = begin(sink, stage, d);
    np_kernel_line(&s.k, "if (ITEM >= rows * pitch) return;\n"
                         "const index top = ITEM / pitch - HEIGHT / 2, channel = ITEM %% CHANNELS,"
                         " left = ITEM %% pitch / CHANNELS - WIDTH / 2;");
    pass(&s, "FETCH(PHASE((top + i / WIDTH), rows), PHASE((left + i % WIDTH), pixels))",
         (int64_t)d.height * d.width, first, symmetry);
    np_kernel_line(&s.k, "PUT(ITEM, sum);");
    np_kernel_finish(&s.k, "stencil", np_ceil_div(np_access_count(&stage->result), s.k.threads));
}

static void compile_passes(np_sink *sink, const np_stage *stage)
{
    const np_stencil_details *d = stage->details;
    np_stencil_details down = *d, along = *d;
    down.width = along.height = 1;
    np_stage before = *stage, after = *stage;
    before.epilogue = NULL;
    before.is_transient = false;
    before.result.buffer = np_sink_temporary(sink, stage->result.buffer->most_bytes);
    after.operands =
        np_region_copy(sink->work, stage->operands, stage->operand_count * sizeof(np_access));
    after.operands[0] = before.result;
    compile_direct(sink, &before, down, 0, (np_symmetry)d->vertical_symmetry);
    compile_direct(sink, &after, along, d->height, (np_symmetry)d->horizontal_symmetry);
}

static void fill_lines(stencil *s)
{
    static const char fetch[] = "FETCH(PHASE((top + row + i - HEIGHT / 2), rows), x)";
    np_kernel *k = &s->k;
    const bool is_dense = s->d.kind == NP_STENCIL_DENSE;
    const bool is_short = s->d.height <= MOST_UNROLLED;
    np_kernel_line(k, "for (int at = THREAD; at < LINE && left + at < pitch + LINE - TILE; "
                      "at += THREADS) {\nconst index channel = (left + at) %% CHANNELS, "
                      "pixel = (left + at) / CHANNELS - WIDTH / 2, x = PHASE(pixel, pixels);");
    if (is_dense || is_short) {
        np_kernel_line(k,
                       "index y = PHASE((top - HEIGHT / 2), rows);\n"
                       "%s (int i = 0; i < ROWS + HEIGHT - 1; i++, y = NEXT(y, rows)) "
                       "%s = FETCH(y, x);",
                       is_dense ? "for" : "T taps[ROWS + HEIGHT - 1]; UNROLL for",
                       is_dense ? "lines[i * LINE + at]" : "taps[i]");
    }
    if (!is_dense) {
        np_kernel_line(k, "%s (int row = 0; row < ROWS; row++) {", is_short ? "UNROLL for" : "for");
        pass(s, is_short ? "taps[row + i]" : fetch, s->d.height, 0,
             (np_symmetry)s->d.vertical_symmetry);
        np_kernel_line(k, "lines[row * LINE + at] = sum; }");
    }
    np_kernel_line(k, "}\nBARRIER();");
}

static void compile_tiles(stencil *s, int rows, int64_t line, int64_t tile)
{
    np_kernel *k = &s->k;
    const np_access *result = &s->stage->result;
    const bool is_dense = s->d.kind == NP_STENCIL_DENSE;
    const int64_t tiles = np_ceil_div(result->shape[1] * s->channels, tile);
    np_kernel_local(k, "lines", result->type, (rows + (is_dense ? s->d.height - 1 : 0)) * line);
    NP_KERNEL_NUMBERS(k, "tiles", tiles);
    np_kernel_line(k,
                   "enum { ROWS = %d, LINE = %d, TILE = %d };\n"
                   "const index top = GROUP / tiles * ROWS, left = GROUP %% tiles * TILE;",
                   rows, (int)line, (int)tile);
    fill_lines(s);
    np_kernel_line(k, "for (int at = THREAD; at < TILE && left + at < pitch; at += THREADS)\n"
                      "for (int row = 0; row < ROWS && top + row < rows; row++) {");
    pass(s, "lines[(row + i / WIDTH) * LINE + at + i % WIDTH * CHANNELS]",
         (int64_t)s->d.width * (is_dense ? s->d.height : 1), is_dense ? 0 : s->d.height,
         (np_symmetry)s->d.horizontal_symmetry);
    np_kernel_line(k, "PUT((top + row) * pitch + left + at, sum); }");
    np_kernel_finish(k, "stencil", tiles * np_ceil_div(result->shape[0], rows));
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_stencil_details *d = stage->details;
    const np_access *x = stage->operands;
    const np_kernel limits = np_kernel_begin(sink);
    const int64_t halo = (d->width - 1) * (x->rank > 2 ? x->shape[2] : 1);
    const int64_t line = np_round_up(2 * halo + 1, limits.threads);
    const int64_t lines = np_gpu_group_bytes(&limits) / line / (int64_t)neap_type_size(x->type);
    const bool is_dense = d->kind == NP_STENCIL_DENSE;
    const int64_t rows = np_least(TILE_ROWS, lines - (is_dense ? d->height - 1 : 0));
    if (rows > 0) {
        stencil s = begin(sink, stage, *d);
        compile_tiles(&s, (int)rows, line, line - halo);
    } else if (is_dense) {
        compile_direct(sink, stage, *d, 0, NP_NO_SYMMETRY);
    } else {
        compile_passes(sink, stage);
    }
}

const np_gpu_primitive np_gpu_stencil = {compile, .takes_epilogue = np_gpu_always};
