from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from bpm.kernel.errors import Invalid, WorkFailed
from tests.flows import activity

LONG = Decimal("12345678901234567890.12")


@pytest.fixture
def script(perform):
    def script(language, source, variables=None, **config):
        config |= {"language": language, "source": source}
        return perform({"taskMode": "SCRIPT", "config": config}, variables or {}).variables

    return script


def main(body):
    return f"async function main({{params}}) {{\n{body}\n}}"


def test_the_manuals_scripts_price_and_label_an_order(run_process, examples):
    lines = [{"price": Decimal("19.99"), "count": 3}, {"price": Decimal("0.10"), "count": 1}]

    order = run_process(examples("scripts.md", "yaml"), lines=lines)

    assert order.status == "COMPLETED"
    assert order.variables == {
        "lines": lines,
        "gross": Decimal("72.08"),
        "label": "2 lines, 72.08 in all",
    }


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("金额 + 0.01", Decimal("12345678901234567890.13")),
        ("12345678901234567890.12", LONG),
        ("1 / 8 * 0.1", Decimal("0.0125")),
        ("math.sqrt(4) * 1.5 + 10 ** -1", Decimal("3.1")),
        ("float('2.5') * 1.1", Decimal("2.75")),
        ("f'{3 * 1.1:.2f}'", "3.30"),
        ("7 // 2", 3),
        ("json.dumps([1.5], default=str)", '["1.5"]'),
        ("re.sub('a', 'b', 'aa')", "bb"),
        ("datetime.date(2027, 1, 4) + datetime.timedelta(days=1)", "2027-01-05"),
    ],
)
def test_python_counts_in_exact_decimals(script, formula, expected):
    source = f"import datetime, json, math, re\nx = {formula}"

    assert script("python", source, {"金额": LONG}) == {"x": expected}


def test_python_writes_back_only_the_data_that_it_changed(script):
    source = """
from math import ceil
def double(n):
    rate = 2
    return n * rate
_draft = double(ceil(amount))
if _draft < 0:
    note = "negative"
tags.append("seen")
print("working")
total = _draft
"""
    given = {"amount": Decimal("1.50"), "note": "", "tags": [], "rate": 9, "cost-centre": 1}

    assert script("python", source, given) == {"tags": ["seen"], "total": 4}


def test_what_a_script_only_reads_does_not_count_as_its_result(script):
    given = {"old": "a" * 3_000_000, "new": "b" * 3_000_000}

    assert script("python", "differs = old != new", given) == {"differs": True}


def test_javascript_does_not_round_what_it_only_passes_on(script):
    source = main("await 0; params.order.seen = true; console.log(1); return params")
    given = {"amount": LONG, "id": 2**60 + 1, "order": {"lines": [LONG]}}

    assert script("javascript", source, given) == {"order": {"lines": [LONG], "seen": True}}


@pytest.mark.parametrize(
    ("language", "source", "message"),
    [
        ("python", "# Price\n\ndef f():\n\n    return {}['a']\nf()", "line 5: KeyError: a"),
        ("python", "x = nobody", "line 1: NameError.*nobody"),
        ("python", "x = {1}", "`x` holds a set"),
        ("python", "while True: pass", "time limit of 0.3 s"),
        ("python", "while True:\n try:\n  while True: pass\n except BaseException: pass", "limit"),
        ("python", "import time\ntime.sleep(100)", "line 2.*sleep"),
        ("python", "def f(): return f()\nf()", "RecursionError"),
        ("python", "x = 'a' * 10**9", "64 MiB"),
        ("javascript", main("\nreturn params.a.b"), "line 3: TypeError"),
        ("javascript", main("throw 'No stock'"), "failed: No stock.$"),
        ("javascript", main("return {n: 1n}"), "failed: TypeError.*BigInt"),
        ("javascript", "let x = 1", "must define the function main"),
        ("javascript", main("return [1]"), "must return an object"),
        ("javascript", main("return {share: 0 / 0}"), "failed: `share` is NaN"),
        ("javascript", main("await new Promise(() => {})"), "nothing will settle"),
        ("javascript", main("while (1) {}"), "time limit of 0.3 s"),
        ("javascript", main("while (1) { await 0 }"), "time limit of 0.3 s"),
        ("javascript", main("const f = () => f() + 1; f()"), "call stack"),
    ],
)
def test_a_failing_script_says_why_and_the_next_one_runs(script, language, source, message):
    limit = {"timeLimit": "PT0.3S"} if "limit" in message else {}
    with pytest.raises(WorkFailed, match=message):
        script(language, source, **limit)

    assert script(language, "x = 1" if language == "python" else main("return {x: 1}")) == {"x": 1}


@pytest.mark.parametrize(
    ("language", "source", "message"),
    [
        ("python", "x = []\nwhile True: x.append('a' * 10**6)", "64 MiB"),
        ("python", "x = 'a' * 5_000_000", "larger than"),
        ("python", "x = ['a' * 10**5]\nfor _ in range(30): x = [x, x]", "64 MiB"),
        ("python", "x = []\nx.append(x)", "Circular"),
        ("javascript", main("const x = []; for (;;) x.push(new Array(1e5).fill(1))"), "64 MiB"),
        ("javascript", main("return {x: 'a'.repeat(5e6)}"), "larger than"),
    ],
)
def test_a_greedy_script_is_stopped(script, language, source, message):
    with pytest.raises(WorkFailed, match=message):
        script(language, source)


def test_scripts_reach_no_file_or_network(script, tmp_path):
    payroll = tmp_path / "payroll"
    payroll.write_text("private")
    for source in (f"x = open('{payroll}').read()", "import socket", "import os\nx = os.environ"):
        with pytest.raises(WorkFailed, match=r"PermissionError|No module|not supported"):
            script("python", source)

    kinds = main("return {x: [typeof fetch, typeof require, typeof std, typeof os]}")
    assert script("javascript", kinds) == {"x": ["undefined"] * 4}


def test_scripts_share_nothing_even_at_the_same_time(script):
    source = main("globalThis.n = (globalThis.n ?? 0) + params.k; return {n}")

    def both(k):
        return script("javascript", source, {"k": k}) | script("python", "m = k", {"k": k})

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(both, range(12))) == [{"n": k, "m": k} for k in range(12)]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"language": "python", "source": "x = 1\ny = = 2"}, "Line 2 of the script"),
        ({"language": "python", "source": "x = 1\n\n\ndel x"}, "Line 4 .*'del'"),
        ({"language": "python", "source": "x = " + "-" * 9000 + "1"}, "nested too deeply"),
        ({"language": "python", "source": "#" * 50_001}, "50000 characters"),
        ({"language": "python", "source": "x = 1", "timeLimit": "soon"}, "not an ISO 8601"),
        ({"language": "python", "source": "x = 1", "timeLimit": "PT2M"}, "60 s at most"),
        ({"language": "javascript", "source": main("let x = (;")}, "Line 2 of the script"),
    ],
)
def test_a_script_that_cannot_run_is_not_published(run_process, config, message):
    with pytest.raises(Invalid, match=message):
        run_process([{"activityId": "work", **activity("TASK", taskMode="SCRIPT", **config)}])
