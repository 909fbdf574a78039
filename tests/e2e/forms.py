"""Multipart requests and tensor files, made with NumPy and the standard library."""

import io

import numpy as np

BOUNDARY = "------------------------boundary"
FORM_TYPE = f"multipart/form-data; boundary={BOUNDARY}"


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def form_body(parts):
    """A value is text, an array, or a (file name, contents) pair."""
    body = b""
    for name, value in parts.items() if isinstance(parts, dict) else parts:
        if isinstance(value, np.ndarray):
            value = ("array.npy", saved(np.save, value))
        file_name, contents = value if isinstance(value, tuple) else (None, value)
        named = "" if file_name is None else f'; filename="{file_name}"'
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'
        contents = contents if isinstance(contents, bytes) else str(contents).encode()
        body += head.encode() + contents + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


def post_form(server, parts, accept="*/*", verb="run"):
    headers = {"Content-Type": FORM_TYPE, "Accept": accept}
    return server.post(f"/api/v1/{verb}", form_body(parts), headers)


def loaded(reply):
    assert reply.status == 200, reply.body
    return np.load(io.BytesIO(reply.body))


def assert_refused(reply, code, *words):
    assert reply.status != 200, reply.body[:200]
    refusal = reply.json()
    assert refusal["code"] == code, refusal
    assert all(word in refusal["error"] for word in words), refusal
