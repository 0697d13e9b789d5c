#include "platform.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIGNALS = 3 };

static const int interrupts[SIGNALS] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction before[SIGNALS];
static int deferrals;
static volatile sig_atomic_t interruption;

/* The next file to be opened would become a standard stream that is closed. A folder in its place
 * refuses every read and write, also through /dev/stdout. */
static void reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            (void)open("/", O_RDONLY);
        }
    }
}

/* Unlike SIG_IGN, this does not pass to the programs that a script starts. */
static void let_write_fail(int number)
{
    (void)number;
}

void prepare_process(void)
{
    reserve_standard_streams();
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = let_write_fail}, NULL);
}

static void note_interruption(int number)
{
    interruption = number;
}

void defer_interrupts(bool may_stall)
{
    deferrals++;
    for (int i = 0; deferrals == 1 && i < SIGNALS; i++) {
        if (sigaction(interrupts[i], NULL, &before[i]) == 0 && before[i].sa_handler == SIG_DFL &&
            !may_stall) {
            sigaction(interrupts[i], &(struct sigaction){.sa_handler = note_interruption}, NULL);
        }
    }
}

bool is_interrupted(void)
{
    return interruption != 0;
}

void end_deferral(void)
{
    if (--deferrals > 0) {
        return;
    }
    for (int i = 0; i < SIGNALS; i++) {
        sigaction(interrupts[i], &before[i], NULL);
    }
    if (interruption) {
        (void)raise(interruption);
    }
}

char *capture(void (*write)(const void *subject, FILE *out), const void *subject, size_t *bytes)
{
    char *text = NULL;
    FILE *memory = open_memstream(&text, bytes);
    if (!memory) {
        return NULL;
    }
    write(subject, memory);
    bool complete = !ferror(memory);
    if (fclose(memory) != 0 || !complete) {
        free(text);
        return NULL;
    }
    return text;
}
