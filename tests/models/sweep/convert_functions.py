"""Converts TensorFlow functions on text, spectra and random numbers.

Usage, in the `tflite` environment: convert_functions.py FOLDER
"""

import sys
from pathlib import Path

import tensorflow as tf
from convert_keras import save
from tensorflow.python.ops import gen_audio_ops

WORDS = ["w0", "w2", "w3", "w5", "größe"]


def table(keys: tf.Tensor, values: tf.Tensor, default: object) -> tf.lookup.StaticHashTable:
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


def vocabulary(owner: tf.Module) -> tf.function:
    words, numbers = tf.constant(WORDS), tf.range(len(WORDS), dtype=tf.int64)
    owner.numbers, owner.words = table(words, numbers + 1, 0), table(numbers, words, "unknown")

    def run(text: tf.Tensor) -> tuple[tf.Tensor, ...]:
        found = owner.numbers.lookup(text)
        embedded = tf.gather(tf.reshape(tf.range(12.0), [6, 2]), found)
        named = owner.words.lookup(found)
        return embedded, named[:, 1:], tf.equal(text, "w3"), owner.numbers.size()

    return tf.function(run, input_signature=[tf.TensorSpec([2, 5], tf.string)])


def spectrum(_: tf.Module) -> tf.function:
    def run(sound: tf.Tensor) -> tuple[tf.Tensor, ...]:
        bins = tf.signal.stft(sound, frame_length=100, frame_step=40)
        mel = tf.signal.linear_to_mel_weight_matrix(10, 65, 16000)
        return tf.math.log(tf.abs(bins) @ mel + 1e-3), tf.math.real(bins * bins), bins

    return tf.function(run, input_signature=[tf.TensorSpec([1, 400])])


def cepstrum(_: tf.Module) -> tf.function:
    def run(sound: tf.Tensor) -> tf.Tensor:
        powers = gen_audio_ops.audio_spectrogram(sound, 480, 160, magnitude_squared=True)
        return gen_audio_ops.mfcc(powers, 16000)

    return tf.function(run, input_signature=[tf.TensorSpec([1600, 1])])


def sampling(_: tf.Module) -> tf.function:
    def run(logits: tf.Tensor) -> tuple[tf.Tensor, ...]:
        noisy = logits + tf.random.normal([2, 7], seed=1) * tf.random.uniform([7], seed=2)
        return noisy, tf.random.categorical(logits, 5, seed=3)

    return tf.function(run, input_signature=[tf.TensorSpec([2, 7])])


def main(folder: Path) -> None:
    for build in vocabulary, spectrum, cepstrum, sampling:
        owner = tf.Module()
        owner.run = build(owner)
        traced = [owner.run.get_concrete_function()]
        converter = tf.lite.TFLiteConverter.from_concrete_functions(traced, owner)
        converter.allow_custom_ops = build is cepstrum
        save(folder / f"{build.__name__}.tflite", converter.convert())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
