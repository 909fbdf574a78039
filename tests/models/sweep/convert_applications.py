"""Converts Keras applications, with seeded random weights, in each form of convert_keras.py.

Usage, in the `tflite` environment: convert_applications.py FOLDER APPLICATION...
"""

import sys
from pathlib import Path

import keras
import numpy as np
from convert_keras import FORMS, convert, save

OPTIONS = {"MobileNetV2": {"alpha": 0.35}, "MobileNetV3Small": {"alpha": 0.5}}
# Where the model would otherwise expect pixels from 0 to 255.
RESCALING = ("MobileNetV3", "EfficientNetV2", "ConvNeXt")
SIZES = {"Xception": 71, "InceptionV3": 75}


def build(name: str) -> keras.Model:
    keras.utils.set_random_seed(1)
    size = SIZES.get(name, 32)
    options = OPTIONS.get(name, {}) | (
        {"include_preprocessing": False} if name.startswith(RESCALING) else {}
    )
    model = getattr(keras.applications, name)(
        input_shape=(size, size, 3), weights=None, classes=10, **options
    )
    # With the initial statistics, the signal fades to nothing within a few layers.
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0
    model(np.random.uniform(-1, 1, (16, size, size, 3)).astype(np.float32), training=True)
    return model


def main(folder: Path, names: list[str]) -> None:
    for name in names:
        model = build(name)
        for form in FORMS:
            save(folder / f"{name}_{form}.tflite", convert(model, form))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
