"""/openapi.json against the routes in the source. tests/openapi checks the replies' schemas."""

import re

import pytest
from forms import FORM_TYPE, form_body
from harness import ROOT, cli


@pytest.fixture(scope="module")
def document(server):
    return server.get("/openapi.json").json()


def test_it_describes_every_route_and_no_other(document):
    sources = "".join(path.read_text() for path in (ROOT / "api/http/routes").glob("*.c"))
    routes = set(re.findall(r'\{"(GET|POST)", "([^"]+)"', sources)) - {("GET", "/v2/")}
    described = {
        (method.upper(), re.sub(r"\{\w+\}(/versions/\{version\})?", "*", path))
        for path, methods in document["paths"].items()
        for method in methods
    }
    assert described == routes, "describe each route in api/http/openapi.json"
    assert document["info"]["version"] == cli("--version").stdout.split()[1]


def test_its_examples_work(server, document):
    shared, tried = document["components"]["parameters"], 0
    for template, methods in document["paths"].items():
        for method, operation in methods.items():
            used = [shared[p["$ref"].split("/")[-1]] for p in operation.get("parameters", [])]
            if any(p["in"] == "path" and "example" not in p for p in used):
                continue  # it needs a loaded model
            path = template.format(**{p["name"]: p.get("example") for p in used})
            replies = [server.get(path)] if method == "get" else []
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                for example in body.get("examples", {}).values():
                    is_form = kind == "multipart/form-data"
                    sent = form_body(example["value"]) if is_form else example["value"]
                    replies.append(server.post(path, sent, is_form and {"Content-Type": FORM_TYPE}))
            assert {reply.status for reply in replies} == {200}, (path, [r.body for r in replies])
            tried += len(replies)
    assert tried > 30
