/* The circular buffer and the Signal library, whose definitions are these kernels. */
#include "ops/core/claim.h"

const op_claim micro_custom_claims[] = {
    {"tflite.CIRCULAR_BUFFER"},
    {"tflite.SignalDelay"},
    {"tflite.SignalEnergy"},
    {"tflite.SignalFftAutoScale"},
    {"tflite.SignalFilterBank"},
    {"tflite.SignalFilterBankLog"},
    {"tflite.SignalFilterBankSpectralSubtraction"},
    {"tflite.SignalFilterBankSquareRoot"},
    {"tflite.SignalFramer"},
    {"tflite.SignalIrfft"},
    {"tflite.SignalOverlapAdd"},
    {"tflite.SignalPCAN"},
    {"tflite.SignalRfft"},
    {"tflite.SignalStacker"},
    {"tflite.SignalWindow"},
    {0},
};
