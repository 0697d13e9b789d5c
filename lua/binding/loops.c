#include "advisories.h"
#include "binding.h"
#include "errors.h"
#include "names.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line is hot after about 500 small operations, 32 large ones or 3,500 elements. */
enum { OPERATION_SAMPLES = 32, ELEMENT_SAMPLES = 27, MOST_SKIPPED_OPERATIONS = 30 };
enum { LARGE_BYTES = 64 << 10, LEAST_ELEMENTS = 16 };

/* Looking for variables is slow, and by then a line has shown all of its calls. */
enum { NAMING_SAMPLES = 128 };

/* What a warm pipeline would still cost, and what it would save. bench/advice has the check. */
static const double run_us = 0.45;              /* p:run() itself */
static const double call_us = 1;                /* an immediate operation's fixed cost */
static const double fused_us_per_byte = 2.5e-5; /* of a result that stays in a fused step */
static const double fresh_us_per_byte = 1e-4;   /* of a result in new memory */
static const double element_us = 0.5;           /* the most that get or set with its sums takes */

/* Gaps vary, since a fixed one could keep meeting the same call of a loop. */
static int draw(npl_loops *loops, int least, int most)
{
    loops->random = loops->random * 1664525u + 1013904223u;
    return least + (int)((loops->random >> 16) % (uint32_t)(most - least + 1));
}

static double least_of(double a, double b)
{
    return a < b ? a : b;
}

bool npl_is_hot(const npl_loops *loops, const npl_loop *loop)
{
    bool is_eager = loop->kind == NPL_EAGER_LOOP;
    return !loops->is_silenced[loop->kind] &&
           loop->samples >= (is_eager ? OPERATION_SAMPLES : ELEMENT_SAMPLES) &&
           loop->loss_us >= loop->time_us * (is_eager ? 0.1 : 0.02);
}

double npl_loss_per_run(const npl_loop *loop, uint64_t runs)
{
    double loss_us = loop->loss_us / (double)runs;
    return loss_us - least_of(run_us, loss_us / 2);
}

/* A new line takes over the place and the rank of the lowest. If it began at 0, the lines of a new
 * loop would keep putting each other out. */
static npl_loop *find_line(npl_loops *loops, npl_loop_kind kind, neap_site site)
{
    npl_loop *coldest = loops->lines;
    for (npl_loop *loop = loops->lines; loop < loops->lines + NPL_LOOP_LINES; loop++) {
        if (loop->line == site.line && loop->kind == kind &&
            strncmp(loop->file, site.file, NPL_PATH_TEXT - 1) == 0) {
            return loop;
        }
        coldest = loop->rank < coldest->rank ? loop : coldest;
    }
    *coldest = (npl_loop){.kind = kind, .line = site.line, .rank = coldest->rank};
    (void)snprintf(coldest->file, NPL_PATH_TEXT, "%s", site.file);
    return coldest;
}

static int compare_parts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void add_part(npl_loop *loop, const char *text)
{
    npl_loop_part part;
    (void)snprintf(part.text, sizeof part.text, "%.*s", NPL_NAME_TEXT - 1, text);
    size_t count = (size_t)loop->part_count;
    if (count < NPL_LOOP_PARTS && !bsearch(&part, loop->parts, count, sizeof part, compare_parts)) {
        loop->parts[loop->part_count++] = part;
        qsort(loop->parts, count + 1, sizeof part, compare_parts);
    }
}

/* The advice speaks of a tensor that has a name, if there is one. */
static void note_tensor(npl_loop *loop, const char *variable, const neap_tensor *tensor)
{
    if (!loop->variable[0]) {
        (void)snprintf(loop->variable, NPL_NAME_TEXT, "%s", variable ? variable : "");
        loop->spec = *neap_tensor_spec(tensor);
    }
}

static void name_operation(lua_State *L, const npl_module *m, lua_Debug *frame, npl_loop *loop,
                           npl_computed computed)
{
    char name[NPL_NODE_TEXT];
    npl_name_call(L, frame, computed.operation->name, 1, computed.argument_count, name);
    add_part(loop, name);
    for (int i = 1; i <= computed.argument_count; i++) {
        const npl_object *object = npl_test(L, m, i);
        if (object && object->kind == NPL_TENSOR && !npl_ending(object)) {
            note_tensor(loop, npl_any_variable_of(L, frame, i), npl_handle(L, object));
        }
    }
}

/* A fused step does away with nearly all of an elementwise operation's time. Any other keeps its
 * work, and saves only the call and the new memory. */
static double operation_loss(npl_computed computed, double time_us)
{
    static const char *const fusing[] = {"arithmetic", "logic", "shading", "shape"};
    const char *family = neap_operation_family(computed.operation);
    double bytes = (double)computed.result_bytes;
    for (size_t i = 0; i < sizeof fusing / sizeof *fusing; i++) {
        if (strcmp(family, fusing[i]) == 0) {
            return time_us - least_of(bytes * fused_us_per_byte, time_us / 2);
        }
    }
    return least_of(call_us + bytes * fresh_us_per_byte, time_us * 0.8);
}

/* A first call plans, and any may lose its core for a while. Neither is the line's usual cost. */
static double usual_time(const npl_loop *loop, double time_us, double first_us)
{
    enum { MOST_TIMES_THE_MEAN = 32 };
    return least_of(time_us,
                    loop->samples ? MOST_TIMES_THE_MEAN * loop->time_us / loop->calls : first_us);
}

static void add_sample(lua_State *L, npl_module *m, npl_loop *loop, int calls, double time_us,
                       double loss_us)
{
    loop->samples++;
    loop->rank++;
    loop->calls += calls;
    loop->time_us += calls * time_us;
    loop->loss_us += calls * loss_us;
    loop->is_in_callback = m->caller != NULL;
    m->has_advice = m->has_advice || (!loop->is_received && npl_is_hot(&m->loops, loop));
    npl_deliver_advice(L, m);
}

/* Even a coarse clock must not make a mean of 0, which would then cap every later sample. */
static double microseconds_since(double began)
{
    double time_us = (npl_seconds() - began) * 1e6;
    return time_us > run_us ? time_us : run_us;
}

void npl_sample_operation(lua_State *L, npl_module *m, npl_computed computed)
{
    double time_us = microseconds_since(computed.began);
    npl_loops *loops = &m->loops;
    int calls = loops->operation_gap + 1;
    loops->operations_left = loops->operation_gap =
        computed.result_bytes < LARGE_BYTES ? draw(loops, 0, MOST_SKIPPED_OPERATIONS) : 0;
    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    if (!site.file || loops->is_silenced[NPL_EAGER_LOOP]) {
        return;
    }
    npl_loop *loop = find_line(loops, NPL_EAGER_LOOP, site);
    if (loop->samples < NAMING_SAMPLES) {
        name_operation(L, m, &frame, loop, computed);
    }
    time_us = usual_time(loop, time_us,
                         4 * call_us + (double)computed.result_bytes * 4 * fresh_us_per_byte);
    add_sample(L, m, loop, calls, time_us, operation_loss(computed, time_us));
}

static void name_element(lua_State *L, lua_Debug *frame, npl_loop *loop, const neap_tensor *tensor,
                         bool writes)
{
    char name[NPL_NODE_TEXT];
    const char *variable = npl_any_variable_of(L, frame, 1);
    (void)snprintf(name, sizeof name, "%.32s:%s", variable ? variable : "_",
                   writes ? "set" : "get");
    add_part(loop, name);
    if (writes && !loop->writes) {
        loop->variable[0] = '\0';
    }
    if (writes || !loop->writes) {
        note_tensor(loop, variable, tensor);
    }
    loop->reads = loop->reads || !writes;
    loop->writes = loop->writes || writes;
}

/* The time between two samples includes the script's own arithmetic, which the fix removes too. */
void npl_sample_element(lua_State *L, npl_module *m, const neap_tensor *tensor, bool writes)
{
    npl_loops *loops = &m->loops;
    double began = loops->streak_began;
    int calls = loops->element_gap + 1;
    loops->streak_began = npl_seconds();
    loops->elements_left = loops->element_gap =
        draw(loops, NPL_ELEMENT_STREAK, 3 * NPL_ELEMENT_STREAK);
    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    if (began == 0 || !site.file || loops->is_silenced[NPL_ELEMENT_LOOP] ||
        neap_tensor_count(tensor) < LEAST_ELEMENTS) {
        return;
    }
    npl_loop *loop = find_line(loops, NPL_ELEMENT_LOOP, site);
    if (loop->samples < NAMING_SAMPLES) {
        name_element(L, &frame, loop, tensor, writes);
    }
    double time_us = usual_time(loop, microseconds_since(began) / calls, element_us);
    add_sample(L, m, loop, calls, time_us, least_of(time_us, element_us));
}
