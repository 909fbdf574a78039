"""opserve's own Python client. Expected values are NumPy's, or worked out by hand."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from harness import ROOT, Server, cli, self_signed
from numpy.testing import assert_array_equal
from opserve import Client, OpserveError, Quantization, Spec, __version__, quantized

X = np.float32([[[1, -2], [-3, 4], [-5, -6]]])
W = np.float32([0.5, 0.25, 2])
Y = np.where(X < 0, X * W[:, None], X)
CODES = quantized(np.uint8([120, 128, 130]), 0.5, 128)  # -4, 0 and 1


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as connected:
        yield connected


def test_inputs_by_position_name_or_list(client):
    assert_array_equal(client.run("PReLU", X, W), Y, strict=True)
    assert_array_equal(client.run("PReLU", weight=W, input_x=X), Y, strict=True)
    assert_array_equal(client.run("PReLU", X.tolist(), [0.5, 0.25, 2]), Y, strict=True)
    assert_array_equal(client.run("PReLU", inputs={"input_x": X, "weight": W}), Y, strict=True)
    assert client.run("LeakyRelu", -2.0, negative_slope=np.float32(0.25)) == -0.5


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", ">f8", ml_dtypes.bfloat16])
def test_every_layout_and_datatype(client, dtype):
    whole = np.arange(24).reshape(2, 3, 4).astype(dtype)
    for x in whole, whole.T, whole[:, ::-2], whole[:0], whole[1, 1, 1, ...]:
        got = client.run("onnx.Transpose", x)
        assert got.dtype.name == x.dtype.name and got.flags.writeable
        assert got.shape == x.T.shape and (got == x.T).all()


def test_several_outputs_optional_inputs_and_tensor_attributes(client):
    parts = client.run_all("onnx.Split", W, [1, 2])
    assert [part.tolist() for part in parts.values()] == [[0.5], [0.25, 2]]
    with pytest.raises(ValueError, match="run_all"):
        client.run("onnx.Split", W, [1, 2])
    assert client.run("onnx.Slice", W, [0], [3], None, [2]).tolist() == [0.5, 2]
    filled = client.run("onnx.ConstantOfShape", [2], attributes={"value": np.float16([np.inf])})
    assert_array_equal(filled, np.float16([np.inf, np.inf]), strict=True)


def test_quantization_goes_and_comes_back(client):
    y = client.run("circle.LeakyRelu", CODES, alpha=0.5, outputs=Quantization(0.25, 100))
    assert y.tolist() == [92, 100, 104] and y.quantization == Quantization(0.25, 100)
    again = client.run("circle.LeakyRelu", y, alpha=0.5, outputs=y.quantization)
    assert again.tolist() == [96, 100, 104]
    assert type(y + 1) is np.ndarray and np.empty_like(y).quantization is None


def test_shapes_and_descriptions(client):
    (spec,) = client.shapes("PReLU", Spec((-1, 3, 8), "FP16"), Spec([3], np.float16))
    assert spec == Spec((-1, 3, 8), np.dtype("f2"), name="output")
    assert "mindspore.PReLU" in [op["name"] for op in client.ops()]
    example = client.op("circle.LeakyRelu")["example"]
    assert client.run(example).shape == tuple(example["outputs"][0]["shape"])


def test_errors_carry_code_and_where(client):
    with pytest.raises(OpserveError, match="4 values") as raised:
        client.run("PReLU", X, np.ones(4, "f4"))
    error = raised.value
    assert (error.code, error.where, error.status) == ("shape", "/inputs/1/shape", 422)
    with pytest.raises(OpserveError, match="negative_slope"):
        client.run("LeakyRelu", X, slope=1)
    assert_array_equal(client.run("PReLU", X, W), Y)


def test_assert_matches_tells_the_cause(client):
    wrong = np.where(X < 0, X * np.float32(0.01), X)
    client.assert_matches("LeakyRelu", X, negative_slope=0.01, outputs=wrong)
    with pytest.raises(AssertionError, match=r"(?s)4 of 6.*0\.01"):
        client.assert_matches("LeakyRelu", X, negative_slope=0.2, outputs=wrong)
    close = quantized(np.uint8([93, 100, 104]), 0.25, 100)
    assert not client.compare("circle.LeakyRelu", CODES, alpha=0.5, outputs=close)["match"]
    for ulps in 1, np.int64(1):
        client.assert_matches("circle.LeakyRelu", CODES, alpha=0.5, outputs=close, tolerance=ulps)


def test_generated_cases_close_the_loop(client):
    cases = client.cases("circle.LeakyRelu", seed=3, count=10)
    assert len(cases) == 10
    for case in cases:
        (wanted,) = case.outputs
        assert_array_equal(client.run(case), wanted)
        client.assert_matches(case, outputs=np.array(wanted))
        if case.inputs[0].dtype == np.uint8 and wanted.size:
            assert not client.compare(case, outputs=wanted ^ 1)["match"]


def test_trace_and_diff(client):
    assert client.trace("PReLU", X, W, index=(0, 2, 1))["value"] == -12
    assert client.trace("PReLU", X, W, outputs=np.where(Y == -10, 0, Y))["value"] == -10
    assert client.diff("LeakyRelu", X, negative_slope=0.5)["agree"] is True


def test_threads_share_a_client(client):
    with ThreadPoolExecutor(4) as pool:
        got = pool.map(lambda i: client.run("LeakyRelu", np.full(i, i, "f4")).sum(), range(100))
    assert list(got) == [i * i for i in range(100)]


@pytest.mark.parametrize("tls", [False, True], ids=["HTTP", "HTTPS"])
def test_token_limit_and_restart(tmp_path, monkeypatch, tls):
    (tmp_path / "token").write_text("a-long-enough-secret\n")
    flags = ["--token-file", tmp_path / "token", "--max-body", "1M"]
    if tls:
        certificate, key = self_signed(tmp_path)
        flags += ["--tls-cert", certificate, "--tls-key", key]
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with Server(*flags) as server:
        client = Client(server.url.removeprefix("http://"), token="a-long-enough-secret")
        for refused, code in (Client(server.url), "unauthorized"), (client, "too_large"):
            with pytest.raises(OpserveError) as raised:
                refused.run("Log1p", np.zeros(8 << 20, "f4"))
            assert raised.value.code == code
        assert client.run("Log1p", 0.0) == 0
    with Server(*flags, port=server.port):
        assert client.run("Log1p", 0.0) == 0
    with pytest.raises(ConnectionRefusedError, match=f"127.0.0.1:{server.port}"):
        client.ops()


def test_its_version_is_the_program_s():
    assert cli("--version").stdout.split() == ["opserve", __version__]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs(server, tmp_path, source):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    pip = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
    offline = "--no-deps", "--no-build-isolation", "--check-build-dependencies"
    shutil.copytree(ROOT / "api/python", tmp_path / "repo/api/python")
    if source == "wheel":
        run(*pip, "wheel", *offline, "./repo/api/python")
        (target,) = tmp_path.glob("opserve-*-py3-none-any.whl")
    else:
        git = "git", "-C", "repo", "-c", "user.name=test", "-c", "user.email=test@example.org"
        for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "Test", "--no-verify"]:
            run(*git, *command)
        target = f"git+file://{tmp_path}/repo#subdirectory=api/python"
    run(*pip, "install", *offline, "--target", "site", target)
    assert (tmp_path / "site/opserve/py.typed").exists()
    script = f"import opserve; print(opserve.Client('{server.url}').run('PReLU', [[-2.]], [.5]))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site")
        == b"[[-1.]]\n"
    )
