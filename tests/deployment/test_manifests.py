import subprocess
import sys
from pathlib import Path

import yaml
from harness import ROOT, cli

TOOLS = Path(sys.executable).parent
DEPLOY = ROOT / "deploy"


def test_compose_follows_its_specification():
    schema = ["--builtin-schema", "vendor.compose-spec"]
    subprocess.run([TOOLS / "check-jsonschema", *schema, DEPLOY / "compose.yaml"], check=True)


def test_kubernetes_objects_follow_their_schemas():
    manifest = DEPLOY / "kubernetes" / "opserve.yaml"
    subprocess.run([TOOLS / "kubernetes-validate", "--strict", manifest], check=True)


def test_every_flag_and_variable_in_the_manifests_exists():
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    variables = compose["services"]["replica1"]["environment"]
    flags = [name.replace("OPSERVE", "-").replace("_", "-").lower() for name in variables]
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes/opserve.yaml").read_text()))
    runtime = yaml.safe_load((DEPLOY / "kubernetes/serving-runtime.yaml").read_text())
    for spec in (deployment["spec"]["template"]["spec"], runtime["spec"]):
        flags += [word for word in spec["containers"][0]["args"] if word.startswith("--")]
    known = cli("serve", "--help").stdout.split()
    assert [flag for flag in flags if flag not in known] == []
