"""Makes examples/conversion: one small Keras network as the stock converters write it.

    python=$(tests/support/venv tflite)/bin/python
    PYTHONPATH=FOLDER_WITH_TF2ONNX_AND_ONNX $python tests/models/make_conversions.py

The files were made with TensorFlow 2.19.1 and tf2onnx 1.17.0. The weights are random.
"""

from pathlib import Path

import numpy as np
import onnx
import tensorflow as tf
import tf2onnx

FOLDER = Path(__file__).resolve().parents[2] / "examples" / "conversion"
RANDOM = np.random.default_rng(3)


def network():
    layers = tf.keras.layers
    image = layers.Input((12, 12, 3), batch_size=1, name="image")
    x = layers.Conv2D(6, 3, strides=2, padding="same", name="stem")(image)
    x = layers.ReLU(6.0)(layers.BatchNormalization()(x))
    y = layers.LeakyReLU(0.2)(layers.Conv2D(6, 3, padding="same", name="block")(x))
    x = layers.MaxPooling2D()(layers.Add()([x, y]))
    x = layers.Dense(16, activation="relu", name="hidden")(layers.Flatten()(x))
    model = tf.keras.Model(image, layers.Dense(8, name="logits")(x))
    for weight in model.weights:
        if len(weight.shape) == 1:
            weight.assign(weight + RANDOM.uniform(-0.3, 0.3, weight.shape))
    return model


def images(count):
    return RANDOM.uniform(-1, 1, (count, 1, 12, 12, 3)).astype(np.float32)


def to_tflite(model, calibration=None):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if calibration is not None:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([image] for image in calibration)
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def to_onnx(model):
    """With an NCHW input, and no name that the .tflite files have."""
    spec = [tf.TensorSpec((1, 12, 12, 3), name="image")]
    function = tf.function(lambda image: model(image), input_signature=spec)
    converted, _ = tf2onnx.convert.from_function(function, spec, 17, inputs_as_nchw=["image"])
    graph, names = converted.graph, {"image": "pixels"}
    for i, node in enumerate(graph.node):
        node.name = ""
        names |= {name: f"{node.op_type.lower()}_{i}" for name in node.output}
    names |= {constant.name: f"weights_{i}" for i, constant in enumerate(graph.initializer)}
    for node in graph.node:
        node.input[:], node.output[:] = (
            [names[n] for n in side] for side in (node.input, node.output)
        )
    for value in [*graph.input, *graph.output, *graph.initializer]:
        value.name = names[value.name]
    del graph.value_info[:]
    return converted


def main():
    tf.keras.utils.set_random_seed(3)
    model = network()
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "float.tflite").write_bytes(to_tflite(model))
    (FOLDER / "int8.tflite").write_bytes(to_tflite(model, images(50)))
    np.save(FOLDER / "image.npy", images(1)[0])
    converted = to_onnx(model)
    onnx.save(converted, FOLDER / "sound.onnx")
    # PyTorch's padding=1 pads both sides. TensorFlow's SAME pads only the end here.
    stem = next(node for node in converted.graph.node if node.op_type == "Conv")
    next(a for a in stem.attribute if a.name == "pads").ints[:] = [1, 1, 1, 1]
    onnx.save(converted, FOLDER / "ported.onnx")


if __name__ == "__main__":
    main()
