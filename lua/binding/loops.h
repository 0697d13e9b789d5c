/* Finds the lines of a script that compute one operation or one element at a time. Only a sample of
 * the calls looks up its line and reads the clock, so the others pay for one counter. */
#ifndef NPL_LOOPS_H
#define NPL_LOOPS_H

#include <lua.h>
#include <neap/neap.h>

enum { NPL_LOOP_LINES = 32, NPL_LOOP_PARTS = 8, NPL_NAME_TEXT = 48, NPL_PATH_TEXT = 512 };

/* The least number of elements in a row, with no call into the engine, that makes a sample. */
enum { NPL_ELEMENT_STREAK = 64 };

typedef enum npl_loop_kind { NPL_EAGER_LOOP, NPL_ELEMENT_LOOP, NPL_LOOP_KINDS } npl_loop_kind;

/* One of the calls on a line: "mul(velocity, dt)" or "image:get". */
typedef struct npl_loop_part {
    char text[NPL_NAME_TEXT];
} npl_loop_part;

typedef struct npl_loop {
    npl_loop_kind kind;
    char file[NPL_PATH_TEXT];
    int line;
    npl_loop_part parts[NPL_LOOP_PARTS];
    int part_count;
    char variable[NPL_NAME_TEXT]; /* that holds one of its tensors, or "" */
    neap_spec spec;               /* of that tensor */
    bool reads, writes;           /* elements */
    bool is_in_callback;
    bool is_received; /* by the script */

    uint64_t samples;
    uint64_t rank; /* its samples, and those of the lines that had its place before */
    double calls, time_us, loss_us; /* estimates of the totals */
} npl_loop;

typedef struct npl_loops {
    int operations_left, elements_left; /* until the next sample */
    int operation_gap, element_gap;     /* the calls that it stands for */
    double streak_began;                /* 0 if the elements since the last sample were no streak */
    uint32_t random;
    bool is_silenced[NPL_LOOP_KINDS];
    npl_loop lines[NPL_LOOP_LINES];
} npl_loops;

typedef struct npl_module npl_module;

/* An immediate operation that has just ended. Its arguments begin at index 1. */
typedef struct npl_computed {
    const neap_operation *operation;
    int argument_count;
    double began; /* in seconds */
    size_t result_bytes;
} npl_computed;

/* Each takes a sample when its counter has run out, and may then call the script's on_advisory. */
void npl_sample_operation(lua_State *L, npl_module *m, npl_computed computed);
void npl_sample_element(lua_State *L, npl_module *m, const neap_tensor *tensor, bool writes);

static inline void npl_end_streak(npl_loops *loops)
{
    loops->elements_left = NPL_ELEMENT_STREAK;
    loops->streak_began = 0;
}

/* Whether a line has run often enough, and loses enough of its time, to deserve advice. */
bool npl_is_hot(const npl_loops *loops, const npl_loop *loop);

double npl_loss_per_run(const npl_loop *loop, uint64_t runs);

/* loop_advice.c */

/* Pushes the advisory of a hot line that the script has not received, if there is one. */
bool npl_push_new_loop_advisory(lua_State *L, npl_module *m);

#endif
