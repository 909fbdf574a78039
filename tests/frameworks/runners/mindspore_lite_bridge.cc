// Lets ctypes reach MindSpore Lite's C++ API, since its Python module exists only for Python 3.7.
#include <cstdio>
#include <cstring>

#include "include/api/model.h"

using Receiver = void (*)(int datatype, const int64_t *shape, size_t rank, const void *data,
                          size_t bytes);

static bool succeeded(const mindspore::Status &status)
{
    if (status.IsError())
        std::fprintf(stderr, "%s\n", status.ToString().c_str());
    return status.IsOk();
}

// Runs a model on one thread and hands each output to `receive`.
extern "C" bool run_model(const void *bytes, size_t size, const void *const *inputs,
                          Receiver receive)
{
    auto context = std::make_shared<mindspore::Context>();
    context->SetThreadNum(1);
    context->MutableDeviceInfo().push_back(std::make_shared<mindspore::CPUDeviceInfo>());
    mindspore::Model model;
    if (!succeeded(model.Build(bytes, size, mindspore::kMindIR_Lite, context)))
        return false;

    std::vector<mindspore::MSTensor> fed = model.GetInputs(), outputs;
    for (auto &tensor : fed)
        if (const void *data = *inputs++; tensor.DataSize() > 0)
            std::memcpy(tensor.MutableData(), data, tensor.DataSize());
    if (!succeeded(model.Predict(fed, &outputs)))
        return false;
    for (auto &tensor : outputs)
        receive(static_cast<int>(tensor.DataType()), tensor.Shape().data(), tensor.Shape().size(),
                tensor.Data().get(), tensor.DataSize());
    return true;
}
