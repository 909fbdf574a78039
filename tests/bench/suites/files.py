import tempfile

import numpy as np
import servers
from forms import FORM_TYPE, form_body
from measure import Row, wanted
from suites.serving import sample

TITLE = "File uploads"
METHOD = (
    "LeakyRelu on 64 MiB of FP32 over one loopback connection, as a multipart `.npy` upload with a "
    "`.npy` reply, and in the binary framing. Each reply is compared with one that NumPy confirmed."
)
ENVIRONMENT = "serving"


def upload_request(x, binary):
    parts = {"op": "mindspore.LeakyRelu", "negative_slope": servers.SLOPE, "x": x}
    headers = {"Content-Type": FORM_TYPE, "Accept": "application/x-npy"}
    return servers.Request("/api/v1/run", form_body(parts), headers)


def rows():
    if not wanted(name := "64 MiB `.npy` upload"):
        return
    x = np.random.default_rng(1).standard_normal(16 << 20, np.float32)
    with tempfile.TemporaryDirectory() as folder, servers.opserve() as framed:
        with servers.opserve() as uploaded:
            uploaded.make_request = upload_request
            ours, theirs = sample(
                folder, x, True, 1, lambda rate, _: rate * x.nbytes / 1e6, [uploaded, framed]
            )
        yield Row(name, "MB/s", ours, "opserve's binary framing", theirs, 0.5)
