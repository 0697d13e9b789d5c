/* The advisories of a session. */
#ifndef PROGRAM_ADVICE_H
#define PROGRAM_ADVICE_H

#include "session.h"

/* Fails if --silence names a code that does not exist. */
bool check_silenced(const arguments *args, neap_error *error);

/* Those of --silence, and those that the program's user can do nothing about. */
bool silence_advisories(const session *self, neap_error *error);

/* Brings the session's list up to date. A failure is shown, and leaves the list empty. */
void find_advisories(session *self);

/* NULL past the last one. */
const neap_advisory *session_advisory(const session *self, size_t index);

/* To standard error, or as the member "advisories" if `out` is not NULL. */
void print_advisories(const neap_advisories *list, json *out);

/* Finds and prints them. */
void session_advise(session *self, json *out);

/* With --strict, fails unless they were looked for and there are none. */
bool pass_strictly(const session *self, neap_error *error);

#endif
