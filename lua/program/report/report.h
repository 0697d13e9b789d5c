/* What `neap report` found, and the forms that it is written in. */
#ifndef PROGRAM_REPORT_H
#define PROGRAM_REPORT_H

#include "session.h"
#include <neap/profile.h>

/* An end of a link in the drawing: a source node, a step or an output of the profile. */
typedef struct link_end {
    enum { END_NODE, END_STEP, END_OUTPUT } kind;
    size_t index;
} link_end;

typedef struct data_link {
    link_end from, to;
    size_t node; /* whose value it carries, or NEAP_NO_INDEX */
} data_link;

typedef struct data_links {
    data_link *items; /* for free() */
    size_t count, capacity;
} data_links;

typedef struct report {
    const session *source;
    neap_profile *profile;
    data_links links;
    bool *made_up;               /* whether each input had no file */
    int64_t stand_in;            /* the size that was made up, or 0 */
    neap_tensor **first_outputs; /* those of the first run, from the initial state */
} report;

/* What flows between steps. Constants and arithmetic on shapes are left out. */
data_links find_links(const neap_profile *profile);

/* "n3", "s0" or "o1" is this letter and the index. */
static inline char end_letter(link_end end)
{
    return "nso"[end.kind];
}

/* A node's name, or else its operation; and the same for a step's main node, or else its kernel. */
const char *node_title(const neap_profile_node *node);
const char *step_title(const neap_profile *profile, const neap_profile_step *step);

/* "1.25 ms". Returns `text`. */
enum { AMOUNT_TEXT = 32 };
char *format_time(double us, char text[AMOUNT_TEXT]);

/* A copy for free() that is valid UTF-8 on one line, cut off after `most` characters. */
char *legible(const char *text, size_t most);

/* Each writes a whole document. */
typedef void report_writer(const report *found, FILE *file);
report_writer write_table, write_page, write_trace, write_drawing;

/* These add members to an open object. */
void print_profile(const report *found, json *out);
void print_sources(const report *found, json *out);
void print_previews(const report *found, json *out);

#endif
