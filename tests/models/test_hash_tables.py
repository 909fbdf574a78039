"""Models that misuse a hash table. The sweep holds a sound one against LiteRT."""

import numpy as np
import pytest
from circle_schema.v0_10 import circle as modules
from flat_models import Builder
from harness import cli
from test_circle import circle

CODES = modules.BuiltinOperator.BuiltinOperator
TYPES = modules.TensorType.TensorType
HASHTABLE_OPTIONS = modules.BuiltinOptions.BuiltinOptions.HashtableOptions


class TableModel:
    """Its one table maps 7 to "ab", and its output is what the table has for the input."""

    def __init__(self):
        self.b = Builder(circle)
        self.keys = self.add(TYPES.INT64)
        self.seven = self.add(TYPES.INT64, np.int64(7).tobytes())
        self.word = self.add(TYPES.STRING, np.int32([1, 12, 14]).tobytes() + b"ab")
        self.handle = self.add(TYPES.RESOURCE)
        types = {"keyDtype": TYPES.INT64, "valueDtype": TYPES.STRING}
        self.b.node(CODES.HASHTABLE, [], self.handle, HASHTABLE_OPTIONS, "Hashtable", **types)

    def add(self, datatype, data=None):
        index = self.b.tensor(
            f"t{len(self.b.graph.tensors)}", "uint8", [1], values=data and [*data]
        )
        self.b.graph.tensors[index].type = datatype
        return index

    def effect(self, code, *inputs):
        self.b.node(code, list(inputs), 0)
        self.b.graph.operators[-1].outputs = []

    def fill(self):
        self.effect(CODES.HASHTABLE_IMPORT, self.handle, self.seven, self.word)

    def look_up(self, folder, handle=None):
        inputs = [handle or self.handle, self.keys, self.word]
        found = self.b.node(CODES.HASHTABLE_FIND, inputs, self.add(TYPES.STRING))
        self.b.graph.inputs, self.b.graph.outputs = [self.keys], [found]
        (folder / "m.tflite").write_bytes(self.b.finish())
        return cli("run", folder / "m.tflite", "t0=7")


def test_a_sound_table(tmp_path):
    model = TableModel()
    model.fill()
    assert '"data":["ab"]' in model.look_up(tmp_path).stdout


def test_a_table_that_was_never_filled(tmp_path):
    assert "no HASHTABLE_IMPORT has filled" in TableModel().look_up(tmp_path).stderr


@pytest.mark.parametrize("number", [1, 2, 3, -1])
def test_a_number_that_is_no_handle(number, tmp_path):
    model = TableModel()
    model.fill()
    handle = model.add(TYPES.INT32, np.int32(number).tobytes())
    assert "the handle of no hash table" in model.look_up(tmp_path, handle).stderr


def test_numbers_assigned_over_its_strings_are_not_read_as_strings(tmp_path):
    model = TableModel()
    model.fill()
    values = model.add(TYPES.INT32, np.int32(2).tobytes())
    model.effect(CODES.ASSIGN_VARIABLE, values, model.seven)
    assert "the table maps INT64 to INT64" in model.look_up(tmp_path).stderr


@pytest.mark.parametrize("words", [[2, 12, 14], [1, 12, 15], [1, 14, 12], [1, -1, 14]])
def test_a_damaged_buffer_of_strings(words, tmp_path):
    model = TableModel()
    model.word = model.add(TYPES.STRING, np.int32(words).tobytes() + b"ab")
    assert "does not hold strings" in model.look_up(tmp_path).stderr
