/* SignalRfft and SignalIrfft. */
#pragma once

#include "ops/dialects/tflite/shared/signal.h"

/* An operator's `variant`. */
enum { FORWARD_FFT, INVERSE_FFT };

/* One row of this length is over in well under a second, so it need not watch the deadline. */
enum { LONGEST_FFT = 1 << 18 };

typedef struct {
    int64_t fft_length;
} fft_options;

#define FFT_LENGTH_ATTR                                                                            \
    SIGNAL_ATTR(fft_options, fft_length, 2, LONGEST_FFT, "8|4|16|32|64|6|10|12|30|50|18|60",       \
                "Even, 4 or more, and with no prime factor above 5.")
#define FFT_TOLERANCE WITHIN(1e-5, 1e-5)

bool infer_signal_fft(op_ctx *ctx, op_node *node);
bool prepare_signal_fft(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_signal_fft(op_draft *draft);
