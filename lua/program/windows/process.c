#include "wide.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Tells MinGW's start-up code to leave patterns in the arguments to us. */
int _dowildcard = 0;

static UINT code_page_before;
static SRWLOCK deferral = SRWLOCK_INIT;
static int deferrals;
static bool is_deferring;
static atomic_bool interrupted;

/* The console outlives the program. */
static void restore_console(void)
{
    SetConsoleOutputCP(code_page_before);
}

/* This runs on a thread of its own, and the program ends when it returns. */
static BOOL WINAPI await_deferral(DWORD event)
{
    (void)event;
    atomic_store(&interrupted, true);
    AcquireSRWLockShared(&deferral);
    restore_console();
    return FALSE;
}

void prepare_process(void)
{
    FILE *const streams[] = {stdin, stdout, stderr};
    for (size_t i = 0; i < ARRAYSIZE(streams); i++) {
        if (_fileno(streams[i]) >= 0) {
            (void)_setmode(_fileno(streams[i]), _O_BINARY);
        }
    }
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(errors, &mode)) {
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    code_page_before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    (void)atexit(restore_console);
    SetConsoleCtrlHandler(await_deferral, TRUE);
}

void defer_interrupts(bool may_stall)
{
    if (deferrals++ == 0 && !may_stall) {
        AcquireSRWLockExclusive(&deferral);
        is_deferring = true;
    }
}

bool is_interrupted(void)
{
    return atomic_load(&interrupted);
}

void end_deferral(void)
{
    if (--deferrals > 0 || !is_deferring) {
        return;
    }
    is_deferring = false;
    ReleaseSRWLockExclusive(&deferral);
    if (is_interrupted()) {
        Sleep(INFINITE);
    }
}

/* There is no stream in memory, and tmpfile() would write to the root of the drive. */
char *capture(void (*write)(const void *subject, FILE *out), const void *subject, size_t *bytes)
{
    char *folder = NULL;
    const bool has_folder = make_temporary_folder(&folder);
    char *path = new_text("%s/text", folder);
    wchar_t *wide = widen_path(path);
    FILE *file = has_folder ? _wfopen(wide, L"w+bTD") : NULL; /* short-lived, and then deleted */
    char *text = NULL;
    if (file) {
        write(subject, file);
        const int64_t length = fflush(file) == 0 && !ferror(file) ? _ftelli64(file) : -1;
        text = length >= 0 ? allocate_zeros((size_t)length, 1) : NULL;
        *bytes = (size_t)length;
        if (text && (fseek(file, 0, SEEK_SET) != 0 || fread(text, 1, *bytes, file) != *bytes)) {
            free(text);
            text = NULL;
        }
        (void)fclose(file);
    }
    if (has_folder) {
        remove_path(folder);
    }
    free(wide);
    free(path);
    free(folder);
    return text;
}
