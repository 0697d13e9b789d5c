/* The attributes that convolution and pooling share. */
#ifndef NP_OPS_WINDOWS_H
#define NP_OPS_WINDOWS_H

#include "ir/window.h"
#include "ops/registry.h"

typedef enum np_auto_pad {
    NP_AUTO_PAD_NOTSET,
    NP_AUTO_PAD_SAME_UPPER,
    NP_AUTO_PAD_SAME_LOWER,
    NP_AUTO_PAD_VALID
} np_auto_pad;

#define NP_LAYOUT_PARAMETER                  \
    NP_CHOICE("layout", "nchw|nhwc", "nchw", \
              "Whether channels come second or last, in x and in the result.")

#define NP_WINDOW_PARAMETERS                                                                      \
    NP_INTS("strides", NP_OPTIONAL,                                                               \
            "The step on each spatial axis, or one for all; 1 if left out."),                     \
        NP_INTS("pads", NP_OPTIONAL,                                                              \
                "The padding before each spatial axis and then after each, or one for all; 0 if " \
                "left out."),                                                                     \
        NP_INTS("dilations", NP_OPTIONAL,                                                         \
                "The spacing of the taps on each spatial axis, or one for all; 1 if left out."),  \
        NP_CHOICE("auto_pad", "notset|same_upper|same_lower|valid", "notset",                     \
                  "Replaces pads. The same_ choices scale each size by exactly its stride, with " \
                  "an odd padding's surplus at the upper or lower end.")

/* The operand `x` with its channels last, and a result moved back into the call's layout. */
np_value *np_channels_last(np_builder *b, np_call *call);
np_value *np_restore_layout(np_builder *b, np_call *call, np_value *result);
bool np_channels_come_first(np_call *call);

/* Reads `count` numbers of at least `least`, which is also their default. One stands for all. */
void np_read_per_axis(np_builder *b, np_call *call, const char *name, int count, int64_t least,
                      int64_t *numbers);

/* The window of these sizes. It has no padding yet if auto_pad is set. */
np_window np_read_window(np_builder *b, np_call *call, int rank, const int64_t *sizes);

/* Sets the padding before to about half of `total`, but not below 0, and that after to the rest. */
void np_share_padding(np_builder *b, np_window_axis *axis, np_dim total, bool surplus_after);

/* Applies auto_pad to a window that slides over x, whose channels are last. */
void np_pad_to_same(np_builder *b, np_call *call, const np_value *x, np_window *window);

#endif
