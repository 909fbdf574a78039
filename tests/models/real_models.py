"""Published FP32 models as ONNX files, with an input for each. They are cached, never committed."""

import os
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "opserve", "models")


def minilm(batch=1, length=32):
    ids = np.random.default_rng(1).integers(1000, 20000, (batch, length))
    mask = np.ones_like(ids)
    mask[1:, length // 2 :] = 0
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), inputs


class ResNet18:
    """What an exporter makes of timm's weights: normalization is folded into convolutions."""

    def __init__(self):
        self.weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
        self.nodes, self.constants = [], []

    def add(self, op, *inputs, **attributes):
        name = f"{op}_{len(self.nodes)}"
        names = [x if isinstance(x, str) else f"{name}.{i}" for i, x in enumerate(inputs)]
        for own, x in zip(names, inputs, strict=True):
            if not isinstance(x, str):
                self.constants.append(numpy_helper.from_array(x.astype(np.float32), own))
        self.nodes.append(helper.make_node(op, names, [name], **attributes))
        return name

    def conv(self, x, conv, norm, stride=1):
        w = self.weights
        gain = w[f"{norm}.weight"] / np.sqrt(w[f"{norm}.running_var"] + 1e-5)
        kernel = w[f"{conv}.weight"] * gain[:, None, None, None]
        bias = w[f"{norm}.bias"] - gain * w[f"{norm}.running_mean"]
        return self.add(
            "Conv", x, kernel, bias, strides=[stride] * 2, pads=[kernel.shape[2] // 2] * 4
        )

    def block(self, x, name):
        stride = 2 if f"{name}.downsample.0.weight" in self.weights else 1
        y = self.add("Relu", self.conv(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = self.conv(y, f"{name}.conv2", f"{name}.bn2")
        if stride == 2:
            x = self.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        return self.add("Relu", self.add("Add", y, x))

    def build(self):
        x = self.add("Relu", self.conv("image", "conv1", "bn1", 2))
        x = self.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for layer in range(1, 5):
            x = self.block(self.block(x, f"layer{layer}.0"), f"layer{layer}.1")
        x = self.add("Flatten", self.add("GlobalAveragePool", x))
        x = self.add("Gemm", x, self.weights["fc.weight"], self.weights["fc.bias"], transB=1)
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 224, 224])
        logits = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["batch", 1000])
        graph = helper.make_graph(self.nodes, "resnet18", [image], [logits], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def resnet18():
    CACHE.mkdir(parents=True, exist_ok=True)
    path = CACHE / "resnet18.onnx"
    path.write_bytes(ResNet18().build().SerializeToString())
    return path, {"image": np.random.default_rng(1).standard_normal((1, 3, 224, 224), np.float32)}
