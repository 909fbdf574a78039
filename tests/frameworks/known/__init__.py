"""Explained disagreements. Every module in this folder is loaded; see docs/verification.md."""

import importlib
import pkgutil
from dataclasses import dataclass

import numpy as np
from program import folded
from tensors import mismatches

EXPLANATIONS = []


@dataclass
class Disagreement:
    case: dict
    inputs: list  # Arrays, with None for a skipped input.
    ours: np.ndarray  # The output that differs, as opserve has it
    theirs: np.ndarray  # and as the framework has it.
    output: int  # Its position.

    @property
    def attributes(self):
        return self.case.get("attributes", {})

    @property
    def arithmetic(self):
        return self.case.get("arithmetic", "reference")

    def gives(self, values, **tolerance):
        """Where the framework's output is `values`, within ulp, or rtol and atol."""
        wanted = np.broadcast_to(np.asarray(values).astype(self.theirs.dtype), self.theirs.shape)
        return ~mismatches(wanted, self.theirs, tolerance)


def explains(frameworks, *ops):
    """Registers a predicate on a Disagreement, whose docstring gives the reason.

    It returns a mask of the elements that it explains, or one bool for the whole output.
    `frameworks` holds one name, or several with spaces between. No `ops` means all.
    """

    def register(predicate):
        if not predicate.__doc__:
            raise ValueError(f"{predicate.__name__} needs a docstring")
        EXPLANATIONS.append((frameworks.split(), {folded(op) for op in ops}, predicate))
        return predicate

    return register


def load():
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")


def explain(framework, disagreement, wrong):
    """The predicates that together cover the mask `wrong`, or none if an element is left over."""
    used = []
    for frameworks, ops, predicate in EXPLANATIONS:
        if framework in frameworks and (not ops or folded(disagreement.case["op"]) in ops):
            with np.errstate(all="ignore"):
                covered = wrong & np.asarray(predicate(disagreement), bool)
            if covered.any():
                used.append(predicate)
                wrong = wrong & ~covered
    return [] if wrong.any() else used
