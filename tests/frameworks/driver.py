"""Runs cases on a real framework and compares its outputs with opserve's."""

import argparse
import importlib
import itertools
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import known
import model_files
import numpy as np
import program
import refusals
from isolation import isolated
from recording import record, record_refusals
from runners import Refusal
from tensors import to_tensor

TINY_CASES = 100
ONLY_IN_MICRO = ("tflite.Signal", "tflite.CIRCULAR_BUFFER")
ON_CONTAINERS = (
    "onnx.Sequence",
    "onnx.Optional",
    "onnx.ConcatFromSequence",
    "onnx.SplitToSequence",
)


@dataclass
class Tally:
    """What became of the cases of one operator under one arithmetic."""

    agreed: list = field(default_factory=list)
    disagreed: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    explained: int = 0
    declined: int = 0
    refused_alike: int = 0  # Cases that expect an error, and that the framework refused too.
    explanations: Counter = field(default_factory=Counter)

    @property
    def failed(self):
        """Explanations alone show nothing: some case must agree without one."""
        return bool(self.disagreed) or not (self.agreed or self.refused_alike)


def describe(ours, theirs, wrong):
    if wrong.shape != ours.shape or ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return (
            f"opserve {ours.dtype}{list(ours.shape)}, framework {theirs.dtype}{list(theirs.shape)}"
        )
    first = np.flatnonzero(wrong)[0]
    return (
        f"{wrong.sum()} of {wrong.size} {ours.dtype} elements; at {first} "
        f"opserve {ours.flat[first]!s}, framework {theirs.flat[first]!s}"
    )


def judge(framework, run, case, answer):
    """The first unexplained difference in words, or None; and the explanations that were used."""
    if "error" in case:
        if case["error"]["code"] == "unsupported":
            return None, []
        return "the framework ran a case that opserve refuses", []
    outputs = answer.outputs
    if len(outputs) != len(case["outputs"]):
        return f"opserve has {len(case['outputs'])} outputs, the framework {len(outputs)}", []
    used = []
    for position, theirs in enumerate(outputs):
        found = known.Disagreement.of(framework, run, case, theirs, position)
        left, explanations = known.explain(found)
        if left.any():
            return f"output {position}: {describe(found.ours, theirs, left)}", []
        used += explanations
    return answer.model and model_files.difference_from_case(case, answer.model), used


def with_answer(case, answer):
    """The case with the framework's outputs in place of opserve's."""
    pairs = zip(case.get("outputs", []), answer.outputs, strict=False)
    outputs = [tensor | to_tensor(array) for tensor, array in pairs]
    return case | {"source": answer.source, "outputs": outputs}


def compare(framework, run, cases, file_count=None):
    """The first `file_count` cases, or else all, also go to opserve as model files."""
    tally = Tally()
    for index, case in enumerate(cases):
        answer = run(case)
        if isinstance(answer, Refusal):
            tally.refused.append(case | {"note": answer.reason})
            tally.refused_alike += "error" in case
            continue
        tally.declined += answer.declined
        if file_count is not None and index >= file_count:
            answer.model = None
        difference, explanations = judge(framework, run, case, answer)
        if difference:
            note = difference + (" (the delegate declined)" if answer.declined else "")
            tally.disagreed.append(with_answer(case, answer) | {"note": note})
        elif explanations:
            tally.explained += 1
            tally.explanations.update(dict.fromkeys(explanations, 1))
        else:
            tally.agreed.append((case, answer))
    return tally


def report(op, arithmetic, tally):
    print(
        f"{'FAIL' if tally.failed else 'ok':4} {op:32} {arithmetic:9} {len(tally.agreed):5} agreed "
        f"{len(tally.disagreed):4} disagreed {tally.explained:4} explained "
        f"{len(tally.refused):4} refused"
        + (f" ({tally.declined} declined by the delegate)" if tally.declined else "")
    )
    for case in tally.disagreed[:3]:
        print(f"       disagreed {case.get('id', '')}: {case['note']}")
    for predicate, count in tally.explanations.most_common():
        print(f"       explained {count}: {predicate.__doc__.strip().splitlines()[0]}")
    reasons = Counter(re.sub(r"\b\d+\b", "N", case["note"])[:220] for case in tally.refused)
    for reason, count in reasons.most_common(3):
        print(f"       refused {count}: {reason}")
    sys.stdout.flush()


def stored_batches(options, arithmetics):
    wanted, batches = {program.folded(name) for name in options.ops}, {}
    for case in program.parse_cases(options.cases.read_text()):
        arithmetic = options.arithmetic or case.get("arithmetic", "reference")
        if arithmetic in arithmetics and (not wanted or program.folded(case["op"]) in wanted):
            batch = batches.setdefault((case["op"], arithmetic), [])
            batch.append(case | {"arithmetic": arithmetic})
    return [(*key, cases) for key, cases in batches.items()]


def operators_of(runner, options):
    """Every operator has the reference arithmetic, but only TFLite Micro has some of them."""
    listed = program.operators(runner.DIALECT, options.ops)
    is_micro = options.framework == "micro"
    return [op for op in listed if is_micro or not op["name"].startswith(ONLY_IN_MICRO)]


def random_batches(options, runner, arithmetics):
    """`--count` cases for each datatype that the options or the runner single out, else in all."""
    datatypes_of = getattr(runner, "datatypes_of", lambda _: [options.datatype])
    draw = program.quantized_cases if options.quantized else program.random_cases
    for op in operators_of(runner, options):
        name = op["name"]
        if options.quantized and not program.may_be_quantized(name):
            continue
        if name.startswith(ON_CONTAINERS):
            continue  # The runners take only tensors; tests/models/test_sequences.py has these.
        usable = [
            d
            for d in datatypes_of(name)
            if d in (None, *op["datatypes"]) and options.datatype in (None, d)
        ]
        if not usable:
            continue
        for arithmetic in (a for a in arithmetics if a in op["arithmetics"]):
            draws = (
                draw(name, arithmetic, options.seed + turn, options.count, datatype)
                for turn, datatype in enumerate(usable)
            )
            if cases := list(itertools.chain.from_iterable(draws)):
                yield name, arithmetic, cases


def tiny_cases(options, like):
    """Where a framework approximates, only a case of very few elements is likely to agree."""
    datatype = like["inputs"][0]["datatype"] if like["inputs"] else None
    drawn = (like["op"], like["arithmetic"], options.seed, TINY_CASES, datatype)
    return program.random_cases(*drawn, "--max-size", 1)


def check_refusals(options, runner, arithmetics):
    """Gives the exit status."""
    if runner.DIALECT not in ("tflite", "mindspore"):
        sys.exit("--refusals is for the tflite and mindspore dialects")
    contradicted = []
    with isolated(runner.run) as run:
        for op in operators_of(runner, options):
            for arithmetic in (a for a in arithmetics if a in op["arithmetics"]):
                right, wrong = refusals.check(runner, run, op["name"], arithmetic)
                counts = f"{len(right):5} borne out {len(wrong):4} contradicted"
                print(f"{'FAIL' if wrong else 'ok':4} {op['name']:32} {arithmetic:9} {counts}")
                for case in wrong[:3]:
                    print(f"       {case['note'][:300]}")
                contradicted += wrong
                if options.record:
                    record_refusals(
                        options.framework, op["name"], arithmetic, right, options.record
                    )
    program.write_cases(program.REPORTS / f"{options.framework}-contradicted.jsonl", contradicted)
    return 1 if contradicted else 0


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/frameworks/run", description=__doc__)
    parser.add_argument("framework")
    parser.add_argument("ops", nargs="*", metavar="OP", help="default: all of the dialect")
    parser.add_argument("--count", type=int, default=100, help="cases per operator and arithmetic")
    parser.add_argument("--files", type=int, metavar="N", help="give only N as model files too")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--arithmetic", help="default: each one that both sides have")
    parser.add_argument("--datatype", type=str.upper, help="of the first input; default: any")
    parser.add_argument("--quantized", action="store_true", help="only cases that have codes")
    parser.add_argument("--cases", type=Path, metavar="FILE", help="run these, not random ones")
    parser.add_argument("--record", type=int, metavar="N", help="keep N cases as golden vectors")
    parser.add_argument("--refusals", action="store_true", help="check the codes of refusals")
    return parser.parse_intermixed_args()


def main():
    options = parse_options()
    framework = options.framework
    runner = importlib.import_module(f"runners.{framework.replace('-', '_')}")
    if options.arithmetic not in (None, *runner.ARITHMETICS):
        sys.exit(f"{framework} has the arithmetics {', '.join(runner.ARITHMETICS)}")
    arithmetics = [options.arithmetic] if options.arithmetic else runner.ARITHMETICS
    if options.refusals:
        return check_refusals(options, runner, arithmetics)
    known.load()
    if options.cases:
        batches = stored_batches(options, arithmetics)
    else:
        batches = random_batches(options, runner, arithmetics)

    verdicts, disagreed, refused = [], [], []
    with isolated(runner.run) as run:
        for op, arithmetic, cases in batches:
            tally = compare(framework, run, cases, options.files)
            if tally.explained and not tally.agreed and not options.cases:
                tally = compare(framework, run, cases + tiny_cases(options, cases[0]))
            report(op, arithmetic, tally)
            verdicts.append(tally.failed)
            disagreed += tally.disagreed
            refused += tally.refused
            if options.record:
                golden = [with_answer(*pair) for pair in tally.agreed]
                record(framework, op, arithmetic, golden, options.record)

    for kind, cases in (("disagreed", disagreed), ("refused", refused)):
        path = program.REPORTS / f"{options.arithmetic or framework}-{kind}.jsonl"
        program.write_cases(path, cases)
        if cases:
            print(f"{len(cases)} {kind}: {path}")
    print(f"{framework}: {verdicts.count(False)} passed, {verdicts.count(True)} failed")
    return 0 if verdicts and not any(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
