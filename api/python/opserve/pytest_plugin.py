"""Turns a suite into parametrized tests, whose failure is the diagnosis.

    @pytest.mark.opserve("tflite.ADD", datatypes=["INT8"])
    def test_add(case):
        case.assert_matches(my_add(*case.inputs))

Installing opserve is enough for pytest to find it.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ._case import Case
from ._client import Client
from ._local import default_engine, has_engine
from ._suites import read_suite
from ._tensors import Json, as_array
from ._transport import OpserveError
from ._verbs import Verbs

SUITE_SUFFIXES = (".json", ".jsonl")
CAUSES_PROPERTY = "opserve_causes"
VERBS = pytest.StashKey[Verbs]()


@dataclass(frozen=True)
class SuiteCase(Case):
    """What a marked test gets as `case`."""

    verbs: Verbs = field(repr=False)
    # Those of the test that is running, one for each call of assert_matches.
    reports: list[Json] = field(default_factory=list, repr=False, compare=False)

    def __repr__(self) -> str:
        inputs = [
            f"{tensor['datatype']} {tensor.get('shape', '')}" if tensor else "none"
            for tensor in self.document["inputs"]
        ]
        attributes = [f"{name}={value}" for name, value in self.attributes.items()]
        return f"{self.document['op']}({', '.join(inputs + attributes)})"

    def assert_matches(self, *outputs: Any, **keywords: Any) -> None:
        """Fails the test with the diagnosis unless these are the case's outputs, in order.

        The keywords are those of compare, such as `tolerance`, `rtol` or `arithmetic`.
        """
        __tracebackhide__ = True
        stated = self.document.get("outputs") or [{}]
        if len(outputs) != len(stated) or any(output is None for output in outputs):
            given = sum(output is not None for output in outputs)
            pytest.fail(f"{self!r} has {len(stated)} output(s), but assert_matches got {given}")
        # A kernel that passes its input on would otherwise bring that input's quantization along.
        arrays = [as_array(output).view(np.ndarray) for output in outputs]
        stated = [tensor if isinstance(tensor, dict) else {} for tensor in stated]
        document = self.document | {"outputs": stated}
        report = self.verbs.compare(document, outputs=arrays, **keywords)
        self.reports.append(report)
        if not report["match"]:
            pytest.fail(f"{report['text']}\nThe case is {self!r}.", pytrace=False)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opserve")
    group.addoption("--opserve-url", help="ask the server at this URL, not the engine in process")
    group.addoption("--opserve-seed", type=int, help="the seed of every generated suite")
    group.addoption("--opserve-count", type=int, help="how many cases each generated suite has")
    parser.addini("opserve_url", "the default of --opserve-url")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "opserve(operator_or_suite, **keys): run the test with each `case` of that suite",
    )


def verbs_of(config: pytest.Config) -> Verbs:
    if VERBS not in config.stash:
        url = config.getoption("opserve_url") or config.getini("opserve_url")
        if not url and not has_engine():
            pytest.fail("this opserve has no engine; name a server with --opserve-url", False)
        token = os.environ.get("OPSERVE_TOKEN")
        config.stash[VERBS] = Client(url, token=token) if url else default_engine
    return config.stash[VERBS]


def documents_of(metafunc: pytest.Metafunc, subject: Any, **keys: Any) -> list[Json]:
    config = metafunc.config
    is_file = isinstance(subject, str) and (subject.endswith(SUITE_SUFFIXES) or "/" in subject)
    if isinstance(subject, str) and not is_file:
        for key in "seed", "count":
            if config.getoption(f"opserve_{key}") is not None:
                keys[key] = config.getoption(f"opserve_{key}")
        return [case.document for case in verbs_of(config).cases(subject, **keys)]
    if keys:
        raise ValueError(f"{', '.join(keys)} can serve only a suite that is generated")
    if is_file or isinstance(subject, os.PathLike):
        return read_suite(metafunc.definition.path.parent / Path(subject))
    return [case.document for case in subject]


def has_result(document: Json) -> bool:
    """A stored case may instead be of a refusal, or of shapes alone."""
    inputs = [tensor for tensor in document["inputs"] if tensor]
    return "error" not in document and all("data" in t or "items" in t for t in inputs)


def parameters_of(metafunc: pytest.Metafunc, mark: pytest.Mark) -> Iterator[Any]:
    name = metafunc.definition.name
    if len(mark.args) != 1 or "case" not in metafunc.fixturenames:
        pytest.fail(f"{name}: give the mark one operator or suite, and the test a `case`", False)
    try:
        documents = documents_of(metafunc, mark.args[0], **mark.kwargs)
        problem = "" if documents else "it has no cases"
    except (OpserveError, OSError, ValueError) as error:
        problem = str(error)
    if problem:
        pytest.fail(f"{name}: no suite of {mark.args[0]}: {problem}", pytrace=False)
    skip = pytest.mark.skip("a case of a refusal or of shapes")
    for number, document in enumerate(documents, 1):
        yield pytest.param(
            SuiteCase(document, verbs_of(metafunc.config)),
            id=str(document.get("id", number)),
            marks=() if has_result(document) else skip,
        )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marks = list(metafunc.definition.iter_markers("opserve"))
    if marks:
        cases = [case for mark in reversed(marks) for case in parameters_of(metafunc, mark)]
        metafunc.parametrize("case", cases)


def case_of(item: pytest.Item) -> SuiteCase | None:
    case = item.callspec.params.get("case") if hasattr(item, "callspec") else None
    return case if isinstance(case, SuiteCase) else None


def pytest_runtest_setup(item: pytest.Item) -> None:
    """Tests that another parameter multiplies share their case."""
    if case := case_of(item):
        case.reports.clear()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """It is reached only if the test itself has passed."""
    case = case_of(item)
    if case and not case.reports:
        pytest.fail("the test checked nothing; call case.assert_matches(output)", pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """A property reaches the summary from another process too, and the JUnit file."""
    case = case_of(item)
    if case and call.when == "call" and case.reports and not case.reports[-1]["match"]:
        report = case.reports[-1]
        names = dict.fromkeys(cause["name"] for cause in report["causes"] + report["also_fits"])
        item.user_properties.append((CAUSES_PROPERTY, " ".join(names)))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """For each test, the cause that fits most of its mismatches."""
    mismatches: dict[str, list[list[str]]] = {}
    for report in terminalreporter.stats.get("failed", []):
        causes = dict(getattr(report, "user_properties", [])).get(CAUSES_PROPERTY)
        if causes is not None:
            mismatches.setdefault(report.nodeid.partition("[")[0], []).append(causes.split())
    if mismatches:
        terminalreporter.section("opserve")
    for test, cases in mismatches.items():
        fits = Counter(cause for causes in cases for cause in causes).most_common(1)
        best = f"`{fits[0][0]}` fits {fits[0][1]}" if fits else "no known cause fits any"
        terminalreporter.line(f"{test}: {best} of the {len(cases)} case(s) that mismatch")
