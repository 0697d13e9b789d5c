#ifndef NP_API_DEVICES_H
#define NP_API_DEVICES_H

#include "base/devices.h"
#include "runtime/target.h"

typedef struct np_device_choice {
    np_device *devices[NP_MAX_TARGETS - 1]; /* by falling priority, and without the CPU */
    int count;
} np_device_choice;

/* Reads names that are separated by commas. */
neap_status np_choose_devices(neap_context *context, const char *names, np_device_choice *choice,
                              neap_error *error);

/* Their whole names in that form, or "cpu". */
char *np_choice_text(const np_device_choice *choice, char chars[NP_DEVICE_NAMES_TEXT]);

#endif
