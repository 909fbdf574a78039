"""The model that every serving peer runs. Its path is the program's first argument."""

import sys

import onnxruntime

options = onnxruntime.SessionOptions()
# Spinning threads would take the second core from the load generator.
options.add_session_config_entry("session.intra_op.allow_spinning", "0")
session = onnxruntime.InferenceSession(sys.argv[1], options)


def leaky_relu(x):
    return session.run(None, {"x": x.ravel()})[0].reshape(x.shape)
