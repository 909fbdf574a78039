"""Two models through the Python client, as uploads and by name."""

import numpy as np
import pytest
from harness import ROOT, Server
from opserve import Client, Model

FOLDER = ROOT / "examples" / "conversion"


def test_a_reference_is_the_first_of_two_models_or_a_keyword():
    image, a = np.load(FOLDER / "image.npy"), FOLDER / "float.tflite"
    with Server("--models", FOLDER) as server, Client(server.url) as client:
        client.assert_matches(a, FOLDER / "sound.onnx", image)
        replies = [
            client.compare(a, FOLDER / "ported.onnx", image),
            client.compare(FOLDER / "ported.onnx", image, reference=a),
            client.compare(Model("ported"), image, reference=a),
            client.compare(Model("float"), Model("ported"), image),
        ]
        assert [reply["causes"][0]["attributes"] for reply in replies] == 4 * [
            {"pads": [0, 0, 1, 1]}
        ]
        with pytest.raises(AssertionError, match="B first departs at node 0"):
            client.assert_matches(a, FOLDER / "ported.onnx")
