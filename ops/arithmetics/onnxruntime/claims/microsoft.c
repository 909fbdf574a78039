/* onnxruntime's own operators, whose reference is onnxruntime on x86-64. */
#include "ops/core/claim.h"

const op_claim onnxruntime_microsoft_claims[] = {
    {"com.microsoft.DequantizeLinear"},
    {"com.microsoft.DynamicQuantizeMatMul"},
    {"com.microsoft.MatMulIntegerToFloat"},
    {"com.microsoft.NhwcMaxPool"},
    {"com.microsoft.QGemm"},
    {"com.microsoft.QLinearAdd"},
    {"com.microsoft.QLinearAveragePool"},
    {"com.microsoft.QLinearConcat"},
    {"com.microsoft.QLinearConv"},
    {"com.microsoft.QLinearGlobalAveragePool"},
    {"com.microsoft.QLinearLeakyRelu"},
    {"com.microsoft.QLinearMul"},
    {"com.microsoft.QLinearSigmoid"},
    {"com.microsoft.QLinearSoftmax"},
    {"com.microsoft.QLinearWhere"},
    {"com.microsoft.QuantizeLinear"},
    {0},
};
