/* Text for the system, which is UTF-16. Each result is for free(). */
#ifndef PROGRAM_WINDOWS_WIDE_H
#define PROGRAM_WINDOWS_WIDE_H

#include "platform.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

wchar_t *widen(const char *text);
char *narrow(const wchar_t *wide);

/* In full, and in the form that is free of the limit of 260 characters. */
wchar_t *widen_path(const char *path);

#endif
