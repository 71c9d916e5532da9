import csv
import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from cuelab.cli import main
from cuelab.core import files
from tests.fitting.test_conditions import study
from tests.fitting.two_choice import experiment

QUICK = "--model fusion --no-intervals --jobs 1"


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = study(truth=[("-5", 1), ("@home", 1)], repeats=2).assign(subject="=1+1")
    frame.to_csv("trials.csv", index=False)
    return frame


def run(command):
    return main(command.split())


def test_the_table_keeps_names_as_text_and_numbers_as_numbers(capsys):
    command = f"fit trials.csv {QUICK} --vary noise:task --fix prior_mean=-2 --table out.csv --json"
    assert run(command) == 0
    provenance = json.loads(capsys.readouterr().out)["provenance"]
    assert (provenance["files"], provenance["version"]) == (["trials.csv"], version("cuelab"))
    assert provenance["options"] == {
        "models": ["fusion"],
        "fix": {"prior_mean": -2},
        "intervals": False,
        "vary": {"noise": "task"},
    }
    table = pd.read_csv("out.csv")
    assert set(table["subject"]) == {"'=1+1"}
    assert set(table["condition"].dropna()) == {"-5", "'@home"}
    assert ',"prior_mean",-2.0,' in Path("out.csv").read_text()
    assert run(f"fit trials.csv {QUICK} --by task --table out.csv") == 0


@pytest.mark.parametrize("name", ["+1", "-1+1", " =A1", "\t=A1", "a;=A1", "a\n@A1", 'a;"=A1'])
def test_no_cell_starts_a_formula_with_any_separator(name):
    text = files.as_csv(["name"], [[name]])
    for separator in ",;\t":
        for row in csv.reader(text.splitlines(), delimiter=separator):
            for cell in row:
                assert not any(
                    x.strip(' "').startswith(tuple("=+-@")) for x in cell.split(separator)
                )


def test_a_table_replaces_nothing_but_its_like(capsys):
    experiment(0, 60).assign(subject="Zoë").to_csv("choices.csv", index=False)
    for _ in range(2):
        assert run("optimality choices.csv --table curves.csv") == 0
    assert Path("curves.csv").read_text("utf-8").startswith("\ufeff")
    assert {"threshold", "ratio"} < set(pd.read_csv("curves.csv")["parameter"])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for target, message in [
        ("trials.csv", "also an input"),
        ("choices.csv", "another kind of file"),
        ("curves.csv", "another kind of file"),
        ("out.xlsx", "is a .csv file"),
        ("out --save out", "the same file"),
    ]:
        assert run(f"fit trials.csv {QUICK} --table {target}") == 1
        assert message in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_the_population_has_a_table_of_its_own(capsys):
    study(3, repeats=1).to_csv("three.csv", index=False)
    held = "--fix noise_light=2 --fix motor_sd=1.5 --fix lapse=0 --fix prior_mean=0"
    command = f"fit three.csv {QUICK} {held} --hierarchical --json --table each.csv --population"
    for more in ("--by task", ""):
        assert run(f"{command} all.csv {more}") == 0
        saved = json.loads(capsys.readouterr().out)["population"]["fits"][0]
    table = pd.read_csv("all.csv").set_index(["parameter", "quantity"])["used"]
    for quantity in ("mean", "spread"):
        expected = saved[f"{quantity}s"]["noise_sound"]["used"]
        assert table["noise_sound", quantity] == pytest.approx(expected)
    assert set(pd.read_csv("each.csv")["subject"]) == {"s0", "s1", "s2"}
    for refused, message in [
        (f"{command} trials.csv", "another kind of file"),
        (f"{command} each.csv", "the same file"),
        ("fit three.csv --population new.csv", "add --hierarchical"),
    ]:
        assert run(refused) == 1
        assert message in capsys.readouterr().err


def test_on_a_log_scale_the_populations_table_is_written_and_replaced():
    frame = study(3, repeats=1)
    magnitudes = frame.filter(regex="stimulus|report")
    frame.assign(**(600 * 1.02**magnitudes)).to_csv("three.csv", index=False)
    command = f"fit three.csv {QUICK} --scale log --hierarchical --population all.csv"
    assert [run(command), run(command)] == [0, 0]
    assert "ln magnitude" in set(pd.read_csv("all.csv")["unit"])


def test_wildcards_are_expanded_if_the_shell_left_them(trials, capsys):
    for number, (_, own) in enumerate(trials.drop(columns="subject").groupby("task")):
        own.to_csv(f"p[{number}].csv", index=False)
    Path("~$p[0].csv").write_text("a lock")
    assert run(f"fit *[?].csv {QUICK} --json") == 0
    assert json.loads(capsys.readouterr().out)["provenance"]["files"] == ["p[0].csv", "p[1].csv"]
    assert run("fit *.mat") == 1
    assert "no file matches *.mat" in capsys.readouterr().err
    assert run("fit tr*.csv --table trials.csv") == 1
    assert "also an input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [("--vary p_common", "NAME:COLUMN"), ("--vary p_common:task --by task", "only one")],
)
def test_bad_options_get_one_line(options, message, capsys):
    assert run(f"fit trials.csv {options}") == 1
    assert message in capsys.readouterr().err
