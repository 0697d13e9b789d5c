/* Building error messages. A line reads "file:line:column: node 'NAME': what", without the parts
 * that the site lacks. */
#ifndef NP_BASE_ERROR_H
#define NP_BASE_ERROR_H

#include <neap/core.h>
#include <stdarg.h>

neap_status np_error_set_list(neap_error *error, neap_status code, const neap_site *site,
                              const char *format, va_list args);

/* Gathers several problems into one error. Begin with {.error = error}, which may be NULL. Those
 * that do not fit are counted in a last line. */
typedef struct np_problems {
    neap_error *error;
    neap_status first; /* NEAP_OK while there is none */
    size_t count;
    size_t shown;
    size_t length;
} np_problems;

void np_problems_add(np_problems *problems, neap_status code, const neap_site *site,
                     const char *format, ...) NEAP_PRINTF(4, 5);

/* Adds all of an error that another call filled. */
void np_problems_take(np_problems *problems, const neap_error *other);

/* Puts `site` in front of an error that has no file yet. */
void np_error_place(neap_error *error, const neap_site *site);

/* Finds the known name nearest to a misspelt one. Begin with {.word = word}. */
typedef struct np_suggestion {
    const char *word;
    size_t distance;
    char text[160]; /* "; did you mean 'NAME'?", or empty while nothing is near */
} np_suggestion;

/* Returns what that cost, in comparisons of characters. */
size_t np_suggest(np_suggestion *suggestion, const char *candidate);

#endif
