"""Output directories that the first release wrote, whose statistics have fewer columns."""

import csv
import math
import shutil
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parent / "fixtures/first_release"


@pytest.fixture(autouse=True)
def _copy_the_fixture(whorl):
    shutil.copytree(FIXTURE, whorl.folder, dirs_exist_ok=True)


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_finished_run_is_still_finished(whorl):
    before = whorl.files("finished")
    assert "already finished" in whorl.run(out="finished").stdout
    assert whorl.files("finished") == before


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_stopped_run_goes_on_and_its_statistics_gain_the_new_columns(whorl, ranks):
    old = table(FIXTURE / "stopped/statistics.csv")
    assert "Resuming" in whorl.run(out="stopped", ranks=ranks).stdout
    whorl.run(out="today")
    rows, today = (table(whorl.folder / out / "statistics.csv") for out in ("stopped", "today"))
    added = [name for name in today[0] if name not in old[0]]
    assert "mean_velocity_x" in added
    assert list(rows[0]) == [*old[0], *added]
    assert rows[: len(old)] == [{**row, **dict.fromkeys(added, "nan")} for row in old]
    for row, expected in zip(rows[len(old) :], today[len(old) :], strict=True):
        for name in added:
            assert float(row[name]) == pytest.approx(float(expected[name]), abs=1e-12)

    # It draws the force that the release would have drawn.
    for name in ("time", "energy", "injection", "b_variance"):
        assert whorl.column(name, "stopped") == pytest.approx(
            whorl.column(name, "finished"), abs=1e-12
        )
    assert len(table(whorl.folder / "stopped/probes.csv")) == len(rows) == 13
    averages = whorl.summary("stopped")["averages"]
    assert math.isclose(averages["mean_velocity_x"]["mean"], 0.5)


def test_a_branch_keeps_the_clock_and_the_force_of_a_stopped_run(whorl):
    whorl.run("initial={from: stopped, keep_clock: true}")
    assert whorl.column("step") == list(range(5, 13))
    assert whorl.column("energy") == pytest.approx(
        whorl.column("energy", "finished")[5:], abs=1e-12
    )
