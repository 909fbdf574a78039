"""The metrics and the Grafana dashboard's queries, as Prometheus's own tool reads them."""

import json
import re
import subprocess

from harness import ROOT, Server
from wire import assert_serves, metrics, wait_until


def promtool(*arguments, stdin=None):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def test_promtool_accepts_the_metrics_and_the_dashboard(tmp_path):
    with Server() as server:
        assert_serves(server)
        server.get("/nothing")
        wait_until(lambda: any('status="404"' in name for name in metrics(server)))
        promtool("check", "metrics", stdin=server.get("/metrics").body)
        served = {name.split("{")[0] for name in metrics(server)}

    panels = json.loads((ROOT / "deploy" / "grafana-dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    assert set(re.findall(r"\b(?:opserve|process)_\w+", " ".join(queries))) <= served
    rules = [
        {"record": f"query{i}", "expr": query.replace("$__rate_interval", "1m")}
        for i, query in enumerate(queries)
    ]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "a", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.yml")

    manual = (ROOT / "docs" / "server.md").read_text()
    assert not [name for name in served if re.sub("_(bucket|sum|count)$", "", name) not in manual]
