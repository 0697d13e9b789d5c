/* Help with misspelt names, so that a binding's errors read like the engine's. */
#ifndef NEAP_SUGGEST_H
#define NEAP_SUGGEST_H

#include <neap/core.h>

/* Writes "; did you mean 'NAME'?" for the nearest of `names`, or "" if none is near, and returns
 * `text`. It writes at most `capacity` bytes, always terminated. */
#define NEAP_SUGGESTION_TEXT 160
NEAP_API char *neap_suggest(const char *word, const char *const *names, size_t count, char *text,
                            size_t capacity);

#endif
