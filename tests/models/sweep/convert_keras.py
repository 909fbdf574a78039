"""Converts small Keras models, with seeded random weights, as the stock converter does.

Usage, in the `tflite` environment: convert_keras.py FOLDER
"""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers

FORMS = ["float", "fp16", "dynamic", "int8", "16x8"]
CALIBRATION_RUNS = 4


def recurrent(layer: type[layers.RNN], unroll: bool) -> keras.Model:
    # Without a fixed batch, the converter asks for TensorFlow's own list operators.
    x = keras.Input((4, 32), batch_size=1)
    return keras.Model(x, layers.Dense(40, "softmax")(layer(32, unroll=unroll)(x)))


def transformer() -> keras.Model:
    x = keras.Input((6, 32))
    y = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 16)(x, x))
    y = layers.LayerNormalization()(y + layers.Dense(32)(layers.Dense(64, "gelu")(y)))
    return keras.Model(x, layers.Dense(4)(layers.GlobalAveragePooling1D()(y)))


def unet() -> keras.Model:
    x = keras.Input((16, 16, 3))
    top = layers.Conv2D(16, 3, padding="same", activation="relu")(x)
    middle = layers.Conv2D(16, 3, padding="same", activation="relu")(layers.MaxPool2D()(top))
    bottom = layers.Conv2D(16, 3, 2, padding="same", activation="relu")(middle)
    y = layers.Concatenate()([layers.Conv2DTranspose(16, 3, 2, padding="same")(bottom), middle])
    y = layers.Concatenate()([layers.UpSampling2D()(y), top])
    return keras.Model(x, layers.Conv2D(2, 1, activation="sigmoid")(y))


def mobilenet() -> keras.Model:
    model = keras.applications.MobileNet((32, 32, 3), alpha=0.25, weights=None, classes=10)
    # With the initial weights, the signal fades to nothing within a few layers.
    for kernel in (w for w in model.weights if w.name == "kernel"):
        terms = np.prod(kernel.shape[:2] if "conv_dw" in kernel.path else kernel.shape[:3])
        kernel.assign(np.random.normal(0, np.sqrt(2 / terms), kernel.shape))
    return model


# Calibrating a model with a loop crashes the converter, so the integer forms are unrolled.
MODELS: dict[str, Callable[[bool], keras.Model]] = {
    "lstm": lambda is_integer: recurrent(layers.LSTM, unroll=is_integer),
    "gru": lambda is_integer: recurrent(layers.GRU, unroll=is_integer),
    "transformer": lambda _: transformer(),
    "unet": lambda _: unet(),
    "mobilenet": lambda _: mobilenet(),
}


def convert(model: keras.Model, form: str) -> bytes:
    def samples() -> Iterator[list[np.ndarray]]:
        for _ in range(CALIBRATION_RUNS):
            yield [np.random.uniform(-1, 1, (1, *model.input_shape[1:])).astype(np.float32)]

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if form != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "fp16":
        converter.target_spec.supported_types = [tf.float16]
    if form in ("int8", "16x8"):
        converter.representative_dataset = samples
        codes = tf.int8 if form == "int8" else tf.int16
        converter.inference_input_type = converter.inference_output_type = codes
    if form == "16x8":
        wide = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        # An operator without that form, such as HARD_SWISH, stays in FP32.
        converter.target_spec.supported_ops = [wide, tf.lite.OpsSet.TFLITE_BUILTINS]
    return bytes(converter.convert())


def save(path: Path, model: bytes) -> None:
    """A file that is there is whole."""
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(model)
    partial.rename(path)


def main(folder: Path) -> None:
    for name, build in MODELS.items():
        for form in FORMS:
            path = folder / f"{name}_{form}.tflite"
            if not path.exists():
                keras.utils.set_random_seed(1)
                save(path, convert(build(form in ("int8", "16x8")), form))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
