#include "ops/runtime/synonyms.h"

#include <ctype.h>
#include <string.h>

#include "ops/core/context.h"

typedef struct {
    const char *part, *replacement;
} respelling;

/* Applied in this order, wherever the part is in a name. */
static const respelling respellings[] = {
    {"normalization", "norm"},
    {"normalisation", "norm"},
    {"convolution", "conv"},
    {"pooling", "pool"},
    {"padding", "pad"},
    {"average", "avg"},
    {"sampling", "sample"},
    {"cumulative", "cum"},
    {"product", "prod"},
    {"orequal", "equal"},
    {"fusion", ""},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"silu", "swish"},
    {"logistic", "sigmoid"},
    {"hardswish", "hswish"},
    {"hardsigmoid", "hsigmoid"},
    {"thresholded", "threshold"},
    {"1d", ""},
    {"2d", ""},
    {"3d", ""},
};

/* Stems, and the meanings of the operators that do their job, each list with spaces between. A
 * name needs no row if an operator of some dialect has its stem and shares the meaning. */
static const struct {
    const char *stems, *meanings;
} synonyms[] = {
    /* Elementwise */
    {"absolute fabs", "abs"},
    {"plus", "add"},
    {"subtract minus", "sub"},
    {"multiply times", "mul"},
    {"divide truedivide truediv", "div"},
    {"floordivide", "floor_div"},
    {"mod floormod remainder rem fmod modulo", "mod floor_mod"},
    {"power floatpower", "pow"},
    {"negative negate", "neg"},
    {"exponential", "exp"},
    {"ln", "log"},
    {"ceiling", "ceil"},
    {"rint around", "round"},
    {"inv", "reciprocal"},
    {"fmax", "maximum"},
    {"fmin", "minimum"},
    {"avg", "mean_n"},
    {"eq", "equal"},
    {"ne", "not_equal"},
    {"gt", "greater"},
    {"ge", "greater_or_equal"},
    {"lt", "less"},
    {"le", "less_or_equal"},
    {"logicalxor", "xor"},
    {"invert bitwiseinvert", "bitwise_not"},
    {"leftshift bitwiseleftshift shiftleft", "bit_shift"},
    {"rightshift bitwiserightshift shiftright bitshift", "bit_shift right_shift"},
    {"clamp clipbyvalue relu6", "clip"},
    {"hardtanh relun1to1", "clip relu_n1_to_1"},
    {"relu0to1", "clip"},
    {"hardshrink softshrink", "shrink"},
    {"threshold", "thresholded_relu"},
    {"astype convert convertlike", "cast"},
    {"positive copy clone", "identity"},
    {"quantize quantizelinear quant", "quantize quantize_linear"},
    {"dequantize dequantizelinear dequant", "dequantize dequantize_linear"},
    {"requantize requant", "quantize rescale"},

    /* Layers */
    {"dense linear fc innerprod fullyconnected gemm addmm", "fully_connected gemm"},
    {"dot mm bmm matvec vecmat vecdot", "matmul"},
    {"einsumdense", "einsum"},
    {"groupconv", "conv"},
    {"deconv transposedconv convbackpropdata groupconvbackpropdata convbackpropinput",
     "conv_transpose"},
    {"depthwiseconv depthwise dwconv separableconv", "depthwise_conv conv"},
    {"pool", "average_pool max_pool"},
    {"adaptiveavgpool", "average_pool global_average_pool"},
    {"adaptivemaxpool", "max_pool global_max_pool"},
    {"globalavgpool", "reduce_mean"},
    {"globalmaxpool", "reduce_max"},
    {"lppool l2pool", "lp_pool l2_pool"},
    {"lrn localresponsenorm", "channels_first_lrn local_response_normalization_nhwc"},
    {"normalize normalizel2 unitnorm l2normalize l2norm lpnorm",
     "l2_normalization lp_normalization"},
    {"embedding embeddinglookup", "embedding_lookup gather"},
    {"batchnorminference fusedbatchnorm", "batch_normalization"},
    {"mvn", "mean_variance_normalization"},
    {"roipool", "max_roi_pool"},
    {"detectionoutput", "detection_post_process"},
    {"gru grucell grusequence", "onnx_gru last_gru_state"},
    {"lstmcell", "lstm_step onnx_lstm"},
    {"rnncell", "rnn_step onnx_rnn"},
    {"embeddingbag", "sparse_embedding"},
    {"dotprodattention scaleddotprodattention sdpa multiheadattention", "attention"},
    {"groupedqueryattention", "attention group_query_attention"},
    {"rope", "rotary_embedding"},
    {"lstm lstmsequence unidirectionalsequencelstm",
     "onnx_lstm sequence_lstm sequence_lstm_from_zeros"},
    {"rnn rnnsequence simplernn unidirectionalsequencernn", "onnx_rnn sequence_rnn"},
    {"bidirectional", "bidirectional_lstm bidirectional_rnn"},
    {"bidirectionalsequencelstm", "onnx_lstm"},
    {"bidirectionalsequencernn", "onnx_rnn"},
    {"crossentropy categoricalcrossentropy sparsecategoricalcrossentropy", "softmax_cross_entropy"},
    {"nllloss", "negative_log_likelihood"},
    {"nms multiclassnms", "non_max_suppression_by_class non_max_suppression_of_one_class"},
    {"fft ifft idft irfft irdft", "dft"},
    {"rfft rdft", "dft real_fft_2d"},
    {"stftspectrogram", "stft"},

    /* Reductions */
    {"max amax", "reduce_max"},
    {"min amin", "reduce_min"},
    {"prod", "reduce_prod"},
    {"all reducelogicaland", "reduce_all"},
    {"any reducelogicalor", "reduce_any"},
    {"logsumexp", "reduce_log_sum_exp"},
    {"reduce", "reduce_sum reduce_mean reduce_max"},

    /* Layout */
    {"concatenate cat hstack vstack", "concat"},
    {"unbind", "unstack"},
    {"chunk variadicsplit", "split split_evenly"},
    {"permute swapaxes moveaxis matrixtranspose", "transpose"},
    {"view", "reshape"},
    {"flatten ravel", "flatten reshape"},
    {"expand broadcastto broadcast", "expand broadcast_to"},
    {"repeat repeatvector", "tile"},
    {"flip", "reverse"},
    {"take indexselect", "gather"},
    {"takealongaxis", "gather_elements"},
    {"put scatterelementsupdate", "scatter_elements"},
    {"scatterndupdate", "scatter_nd_into scatter_add_nd"},
    {"nonzero argwhere", "non_zero coordinates_of_nonzero"},
    {"crop cropping narrow", "slice"},
    {"centercrop", "center_crop_pad"},
    {"zeropad constantpad mirrorpad", "pad"},
    {"reflectionpad", "pad mirror_pad"},
    {"resize resizing interpolate upsample", "resize resize_bilinear resize_nearest"},
    {"resizebilinear upsamplebilinear", "resize resize_bilinear"},
    {"resizenearestneighbor resizenearest upsamplenearest", "resize resize_nearest"},
    {"pixelshuffle", "depth_to_space_nchw depth_to_space_nhwc"},
    {"pixelunshuffle", "space_to_depth_nchw space_to_depth_nhwc"},
    {"fold", "col2im"},
    {"fill full constantofshape", "fill constant_of_shape"},
    {"randomnormal randomstandardnormal randn", "random_normal philox_normal"},
    {"arange", "range"},
    {"eye", "eye_like"},
    {"tril triu", "triangle"},
    {"assign", "assign_variable"},
    {"readvalue", "read_variable"},
    {"tensoriterator", "scan loop"},
    {"shapeof", "shape"},
    {"ndim", "rank"},
    {"numel", "size"},
    {"searchsorted digitize discretization", "bucketize"},
};

static void respell(name_stem *stem, const respelling *rule)
{
    char *at = strstr(stem->text, rule->part);
    if (!at)
        return;
    const char *rest = at + strlen(rule->part);
    const size_t size = strlen(rule->replacement), rest_size = strlen(rest) + 1;
    if (at + size + rest_size > stem->text + sizeof stem->text)
        return;
    memmove(at + size, rest, rest_size);
    memcpy(at, rule->replacement, size);
}

name_stem folded_name(const char *name)
{
    name_stem stem = {0};
    size_t length = 0;
    for (; *name && length + 1 < sizeof stem.text; name++)
        if (!strchr("_- ", *name))
            stem.text[length++] = (char)tolower((unsigned char)*name);
    return stem;
}

name_stem stem_of_name(const char *name)
{
    name_stem stem = folded_name(name);
    const size_t length = strlen(stem.text);
    const bool has_version =
        length > 2 && stem.text[length - 2] == 'v' && isdigit((unsigned char)stem.text[length - 1]);
    if (has_version)
        stem.text[length - 2] = '\0';
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        respell(&stem, &respellings[i]);
    return stem;
}

bool lists_word(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; length > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

phrase meanings_elsewhere(const name_stem *stem)
{
    phrase meanings = {0};
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (lists_word(synonyms[i].stems, stem->text))
            phrase_add(&meanings, "%s ", synonyms[i].meanings);
    return meanings;
}
