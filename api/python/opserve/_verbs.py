"""The verbs, which are the same on a server and in this process."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from ._case import Call, Case, Input, Model, Subject, make_call
from ._notebook import Report
from ._tensors import Array, Json, Spec, read_array, read_spec
from ._transport import OpserveError


class Verbs(ABC):
    """A refusal raises OpserveError.

    Each verb takes a subject (an operator's name, a Model, a model file's path or a case), then
    inputs by position, then keywords:

    - an array, as the input of that name; `inputs` maps names that are no identifiers
    - `outputs`: a Quantization, Spec, name or array, a list of them, or a mapping from names
    - `arithmetic`, `arithmetics`, `opset`, `tolerance`, `index`, `node` and `id`, as in a case;
      for a model also `steps`, `step`, `turn`, `signature`, `seed`, `strict` and `dump_names`
    - anything else, as an attribute; `attributes` maps those that are arrays

    A `Path` among the inputs or `outputs` is a tensor file or a folder of them, matched by name.
    """

    @abstractmethod
    def _answer(self, verb: str, call: Call) -> Json:
        """The reply. Its `outputs` may hold arrays under `data`."""

    @abstractmethod
    def _get(self, *path: str) -> Json: ...

    @abstractmethod
    def _send(self, path: str, document: Json) -> Json: ...

    def _post(
        self, verb: str, subject: Subject, inputs: tuple[Input | Model, ...], keywords: Json
    ) -> Json:
        call = make_call(subject, inputs, keywords)
        if keywords and isinstance(call.case.get("op"), str):
            self._respell_keywords(call.case, keywords)
        return self._answer(verb, call)

    @cached_property
    def _input_names(self) -> dict[str, list[str]]:
        return {}

    def _respell_keywords(self, case: Json, keywords: Json) -> None:
        """`b=` means the input B. In a case that name would be a mere label, and go by position."""
        for tensor in case["inputs"]:
            if not tensor or tensor.get("name") not in keywords:
                continue
            if case["op"] not in self._input_names:
                try:
                    ports = self.op(case["op"])["inputs"]
                except OpserveError:  # the call itself will say why
                    return
                self._input_names[case["op"]] = [port["name"] for port in ports]
            names = self._input_names[case["op"]]
            alike = [name for name in names if name.lower() == tensor["name"].lower()]
            if len(alike) == 1:
                tensor["name"] = alike[0]

    def run(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> Array:
        """The one output. For several, call run_all."""
        outputs = self.run_all(subject, *inputs, **keywords)
        if len(outputs) != 1:
            raise ValueError(f"there are {len(outputs)} outputs; call run_all for them")
        return next(iter(outputs.values()))

    def run_all(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> dict[str, Array]:
        """The outputs by name, in order."""
        reply = self._post("run", subject, inputs, keywords)
        return {tensor["name"]: read_array(tensor) for tensor in reply["outputs"]}

    def shapes(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> list[Spec]:
        """The outputs' datatypes and shapes. An input may be a Spec."""
        reply = self._post("shapes", subject, inputs, keywords)
        return [read_spec(tensor) for tensor in reply["outputs"]]

    def compare(
        self, subject: Subject, /, *inputs: Input | Model, outputs: Any = None, **keywords: Any
    ) -> Report:
        """Holds your `outputs` against the reference: `match`, `causes`, `text` and more.

        compare(a, b, x) or compare(b, x, reference=a) judges the model b against the model a.
        """
        return Report(self._post("compare", subject, inputs, keywords | {"outputs": outputs}))

    def assert_matches(
        self, subject: Subject, /, *inputs: Input | Model, outputs: Any = None, **keywords: Any
    ) -> None:
        """As compare, but a mismatch raises AssertionError with the diagnosis."""
        __tracebackhide__ = True  # pytest then points at the caller
        report = self.compare(subject, *inputs, outputs=outputs, **keywords)
        if not report["match"]:
            raise AssertionError(report["text"])

    def tolerances(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> dict[str, Array]:
        """By output, the absolute error that compare allows each of an operator's elements."""
        reply = self._post("tolerances", subject, inputs, keywords)
        return {tensor["name"]: read_array(tensor) for tensor in reply["outputs"]}

    def diff(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> Report:
        """Where the arithmetics and the dialects' equivalent operators part."""
        return Report(self._post("diff", subject, inputs, keywords))

    def trace(self, subject: Subject, /, *inputs: Input, **keywords: Any) -> Report:
        """The steps that led to the element at `index`, or to the first mismatch with `outputs`."""
        return Report(self._post("trace", subject, inputs, keywords))

    def extract(self, model: Subject, /, *inputs: Input, **keywords: Any) -> Case:
        """A model's `node`, or the first that mismatches `outputs`, as a case that stands alone."""
        return Case(self._post("extract", model, inputs, keywords))

    def inspect(self, model: Subject, /) -> Report:
        """A model's nodes and tensors, and the operators that opserve lacks."""
        return Report(self._post("inspect", model, (), {}))

    def cases(
        self, op: str, /, *, seed: int = 0, count: int = 20, **constraints: Any
    ) -> list[Case]:
        """A generated suite with expected outputs."""
        request = {"op": op, "seed": seed, "count": count} | constraints
        reply = self._send("cases", request)
        return [Case(document) for document in reply["cases"]]

    def ops(self) -> list[Json]:
        return list(self._get("ops")["ops"])

    def op(self, name: str) -> Json:
        """An operator's inputs, attributes, datatypes and arithmetics, and an example."""
        return self._get("ops", name)

    def models(self) -> list[Json]:
        return list(self._get("models")["models"])
