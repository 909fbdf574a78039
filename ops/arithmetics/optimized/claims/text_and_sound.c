/* Tables, text, spectra and other operators that have one kernel for every build. */
#include "ops/core/claim.h"

const op_claim optimized_text_and_sound_claims[] = {
    {"tflite.AudioSpectrogram"},
    {"tflite.COMPLEX_ABS"},
    {"tflite.Convolution2DTransposeBias"},
    {"tflite.EMBEDDING_LOOKUP_SPARSE"},
    {"tflite.HASHTABLE"},
    {"tflite.HASHTABLE_FIND"},
    {"tflite.HASHTABLE_IMPORT"},
    {"tflite.HASHTABLE_LOOKUP"},
    {"tflite.HASHTABLE_SIZE"},
    {"tflite.IMAG"},
    {"tflite.LSH_PROJECTION"},
    {"tflite.Mfcc"},
    {"tflite.MULTINOMIAL"},
    {"tflite.RANDOM_STANDARD_NORMAL"},
    {"tflite.RANDOM_UNIFORM"},
    {"tflite.REAL"},
    {"tflite.REDUCE_WINDOW"},
    {"tflite.RFFT2D"},
    {"tflite.SKIP_GRAM"},
    {"tflite.STABLEHLO_COMPOSITE"},
    {0},
};
