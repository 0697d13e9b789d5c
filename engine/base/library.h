/* Libraries that are loaded at run time. */
#ifndef NP_BASE_LIBRARY_H
#define NP_BASE_LIBRARY_H

#include <stdbool.h>

#define NP_LIBRARY_WHY_TEXT 256

/* Fills `table`, a struct of nothing but pointers to functions, in the order of `names`, each of
 * which ends in "\0"; or says why it cannot. The library is never unloaded, since drivers leave
 * threads and exit handlers behind. */
bool np_library_load(const char *file, const char *names, void *table,
                     char why[NP_LIBRARY_WHY_TEXT]);

#endif
