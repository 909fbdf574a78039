"""Whole models under the runtimes' arithmetics, and `diff` and `compare` across them."""

import hashlib
import json
import shutil

import numpy as np
import pytest
from harness import ROOT, Server, cli
from scattered import scattered

RECORDED = ROOT / "tests" / "models" / "onnxruntime"
RESULTS = json.loads((RECORDED / "results.json").read_text())["results"]
FIELD = ROOT / "tests" / "models" / "field"
TINY = ROOT / "examples" / "models" / "tiny.tflite", ROOT / "examples" / "image.npy"
DTYPES = {"FP32": np.float32, "FP16": np.float16}


def answer(verb, *words):
    done = cli(verb, "--json", *words)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def files_of(name, folder):
    inputs = answer("inspect", RECORDED / name)["inputs"]
    arrays = {
        t["name"]: scattered(i, t["shape"], DTYPES[t["datatype"]]) for i, t in enumerate(inputs)
    }
    np.savez(folder / "inputs.npz", **arrays)
    return RECORDED / name, folder / "inputs.npz"


def tensors(folder, *words):
    done = cli("run", *words, "-o", folder / "dump.npz")
    assert done.returncode == 0 and "as reference" not in done.stderr, done.stderr
    return dict(np.load(folder / "dump.npz"))


def digest(arrays):
    return hashlib.sha256(b"".join((y + 0).tobytes() for y in arrays)).hexdigest()[:16]


@pytest.mark.parametrize("name", RESULTS)
def test_each_build_of_onnxruntime_gives_its_recorded_outputs(name, tmp_path):
    files = files_of(name, tmp_path)
    for arithmetic, recorded in RESULTS[name].items():
        outputs = tensors(tmp_path, *files, f"arithmetic={arithmetic}")
        assert digest(outputs.values()) == recorded, arithmetic


@pytest.mark.parametrize("name", ["branch-int8.onnx", "half_chain-transpose.onnx"])
def test_asking_for_inner_tensors_changes_no_output(name, tmp_path):
    words = *files_of(name, tmp_path), "arithmetic=onnxruntime"
    outputs, every = tensors(tmp_path, *words), tensors(tmp_path, *words, "outputs=*")
    assert digest(every[name] for name in outputs) == RESULTS[name]["onnxruntime"]
    standard = tensors(tmp_path, *words[:2], "outputs=*")
    assert {n: x.dtype for n, x in every.items()} == {n: x.dtype for n, x in standard.items()}


def test_a_loaded_model_keeps_a_plan_for_each_set_of_exposed_tensors(tmp_path):
    """Once its INT8 codes are an output, the session on x86-64 no longer fuses the layer."""
    model, inputs = files_of("convolution-int8.onnx", tmp_path)
    (tmp_path / "models").mkdir()
    shutil.copy(model, tmp_path / "models")
    x = np.load(inputs)["x0"]
    case = {"model": model.stem, "arithmetic": "onnxruntime"}
    case["inputs"] = [{"shape": x.shape, "data": x.ravel().tolist()}]
    with Server("--models", tmp_path / "models") as server:
        [codes, y] = server.post(
            "/api/v1/run", case | {"outputs": [{"name": "t5"}, {"name": "t6"}]}
        ).json()["outputs"]
        assert digest([np.float32(y["data"])]) == RESULTS[model.name]["onnxruntime"]
        verdicts = [
            server.post("/api/v1/compare", case | {"outputs": dump, "strict": True}).json()["match"]
            for dump in ([y], [codes, y], [y])
        ]
    assert verdicts == [True, False, True]


@pytest.mark.parametrize("name", ["avgpool-ceil", "conv-same-stride", "fp16-chain"])
def test_compare_knows_onnxruntimes_departures(name):
    reply = answer("compare", *(FIELD / f"{name}.{end}" for end in ("onnx", "in.npz", "ort.npz")))
    assert reply["runtimes"][:2] == ["onnxruntime", "onnxruntime-avx2"]
    assert reply["causes"][0]["name"] == "onnxruntime"
    assert "\n  onnxruntime, onnxruntime-avx2" in reply["text"]


def test_a_match_through_noise_still_names_its_runtime(tmp_path):
    files = files_of("convolution-uint8.onnx", tmp_path)
    tensors(tmp_path, *files, "arithmetic=onnxruntime")
    reply = answer("compare", *files, tmp_path / "dump.npz")
    assert reply["match"] and reply["runtimes"] == ["onnxruntime", "onnxruntime-arm64"]
    assert "under onnxruntime, onnxruntime-arm64." in reply["text"]


def test_a_runtime_that_gives_nearly_all_is_a_near_miss(tmp_path):
    files = files_of("branch-uint8.onnx", tmp_path)
    [(name, y)] = tensors(tmp_path, *files, "arithmetic=onnxruntime-avx2").items()
    y.flat[7] += 1
    np.savez(tmp_path / "dump.npz", **{name: y})
    reply = answer("compare", *files, tmp_path / "dump.npz")
    assert not reply["match"] and reply["runtimes"] == []
    assert [(f["name"], f["mismatches"]) for f in reply["near_misses"]] == [("onnxruntime-avx2", 1)]


def test_diff_groups_the_runtimes_whose_separate_runs_agree(tmp_path):
    """It shares nodes between runtimes, which must change nothing."""
    reply, base = answer("diff", *TINY), tensors(tmp_path, *TINY, "outputs=*")
    groups = {}
    for entry in reply["arithmetics"]:
        own = tensors(tmp_path, *TINY, "outputs=*", f"arithmetic={entry['arithmetic']}")
        groups.setdefault(digest(own.values()), []).append(entry["arithmetic"])
        gaps = {name: np.count_nonzero(x != base[name]) for name, x in own.items()}
        listed = {gap["tensor"]: gap["mismatches"] for gap in entry["nodes"]}
        assert listed == (gaps if any(gaps.values()) else {})
    assert reply["agreeing"] == list(groups.values()) and len(groups) < len(reply["arithmetics"])
    assert all(f"\n{', '.join(names)}:\n" in reply["text"] for names in groups.values())


def test_diff_starts_at_a_tensor_that_the_runtime_has(tmp_path):
    reply = answer("diff", *files_of("convolution-uint8.onnx", tmp_path))
    assert reply["agreeing"] == [["onnxruntime", "onnxruntime-arm64"], ["onnxruntime-avx2"]]
    for entry in reply["arithmetics"]:
        assert entry["first_difference"]["op"] == "onnx.QuantizeLinear"
        assert "onnx.Conv" not in [gap["op"] for gap in entry["nodes"]]


def test_each_runtime_is_found_from_a_dump_whose_first_tensors_are_right(tmp_path):
    """Such a dump is first held against the nodes before its first wrong tensor."""
    reply = answer("diff", *TINY)
    differing = {entry["arithmetic"] for entry in reply["arithmetics"] if not entry["match"]}
    assert differing
    for group in (group for group in reply["agreeing"] if group[0] in differing):
        tensors(tmp_path, *TINY, "outputs=*", f"arithmetic={group[-1]}")
        found = answer("compare", *TINY, tmp_path / "dump.npz")["runtimes"]
        assert sorted(found) == sorted(group)


def test_the_stock_interpreter_is_named_before_a_build_that_few_have():
    """The output is that of TensorFlow Lite 2.19.1 at its default settings."""
    files = (FIELD / f"xnnpack-mean.{end}" for end in ("tflite", "x.npy", "y.npy"))
    reply = answer("compare", *files)
    assert reply["runtimes"][0] == reply["causes"][0]["name"] == "xnnpack"
    assert reply["runtimes"][-1] == "single-rounding"


def test_firmware_that_rounds_once_is_not_taken_for_a_phone():
    """The output is that of CMSIS-NN, built to round once. The case names `micro`."""
    case, output = (FIELD / f"cmsis-single-rounding-fc.{end}" for end in ("json", "device.bin"))
    names = [cause["name"] for cause in answer("compare", case, f"output={output}")["causes"]]
    assert names[:2] == ["single-rounding", "litert-xnnpack-arm64"]
