"""A term's events in a random order. Set FAIRDEAL_TEST_TERMS to try more seeds."""

import contextlib
import csv
import json
import os
import random
import subprocess
import zipfile
from datetime import datetime, timedelta

import pytest
from support import GRADE, grade, write

from grader.marking.desk import Desk, Part
from grader.marking.log import Mark, Rename

pytestmark = pytest.mark.slow

IDS = ["11", "12", "13"]
DUE = datetime(2026, 10, 2, 23, 59)
RUBRIC = """\
title: Lab
files: [work.py]
due: 2026-10-02 23:59 UTC
late: {deduct: 10%% per day}
criteria:
- {name: Works, points: 6, checks: [test_it.py]}
- {name: Style, points: 4, by_hand: true, items: [{text: %s, points: -1}, {text: Long, points: -2}]}
"""
CHECKS = "from work import f\ndef test_1(): assert f(1) == 1\ndef test_2(): assert f(2) == %d\n"
COMMAND = "class", "work", "--gradebook", "sheet.csv", "--out", "out", "--jobs", "1"


class Term:
    """Each public method is an event. The attributes say what must be true, whatever the order."""

    def __init__(self, folder, chance):
        self.folder, self.chance, self.steps = folder, chance, 0
        self.item, self.is_mended = "Names", False
        self.work, self.days, self.extended = {}, {}, dict.fromkeys(IDS, 0)
        self.marked = {}  # The points that each marker's mark gives, by the student and their work.
        self.rows, self.adjusted = [], set()
        for id in IDS:
            self.hand_in(id)
        self.regrade()

    def hand_in(self, id):
        self.steps += 1
        self.work[id] = f"def f(x): return {self.chance.choice('x1')}  # {self.steps}\n"
        self.days[id] = self.chance.randrange(3)

    def extend(self, id):
        days = self.chance.randrange(1, 3)
        self.extended[id] = max(self.extended[id], days)
        self.rows.insert(0, f"{id},,,,{DUE + timedelta(days):%Y-%m-%d %H:%M}")

    def adjust(self, id):
        self.rows.append(
            f"{id},1,Step {len(self.rows)},{self.chance.choice(['Works', 'Style', ''])},"
        )
        self.adjusted.add(id)

    def mend(self, _):
        self.is_mended = True

    def reword(self, _):
        self.item += "!"

    def follow_rewording(self, _):
        for length in range(len("Names"), len(self.graded_item)):
            rename = Rename(id=f"r{length}", criterion="Style", text=self.graded_item[:length], to=self.graded_item[: length + 1])  # fmt: skip
            Desk(self.folder / "out", "one", Part()).record([rename])

    def mark(self, id, marker="one"):
        self.regrade()
        desk = Desk(self.folder / "out", marker, Part())
        key, view = self._view(id)
        item, points = self.chance.choice([(self.item, 3), ("Long", 2)])
        seen = [each.id for each in view["marks"] if each.marker == marker]
        self.steps += 1
        desk.record([Mark(id=f"m{self.steps}", criterion="Style", work=key, items=[item], done=True, replaces=seen)])  # fmt: skip
        self.marked.setdefault((id, self.work[id]), {})[marker] = points

    def dispute(self, id):
        self.mark(id, "two")

    def kill(self, _):
        self._write()
        with subprocess.Popen(
            [*GRADE, *COMMAND], cwd=self.folder, stdout=subprocess.DEVNULL
        ) as run:
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(self.chance.uniform(0.5, 2))
            run.kill()
        self.regrade()

    def regrade(self, _=None):
        self._write()
        run = grade(*COMMAND, cwd=self.folder)
        assert run.returncode == 0, run.stderr
        self.graded_item = self.item
        for id in IDS:
            self._check(id, run.stdout)

    def _write(self):
        sheet = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
        files = {}
        for id, days in self.days.items():
            status = f"Submitted for grading{f' - {days} days late' * bool(days)}"
            time = f"{DUE + timedelta(days):%A, %d %B %Y, %H:%M}"
            sheet += f'Participant {id},Sample {id},{status},,10.00,"{time}"\n'
            files[f"work/Sample {id}_{id}_assignsubmission_file/work.py"] = self.work[id]
        files["assignment/checks/test_it.py"] = CHECKS % (2 if self.is_mended else 3)
        files["out/adjustments.csv"] = "\n".join(["id,change,comment,criterion,due", *self.rows])
        write(self.folder, {**files, "sheet.csv": sheet, "rubric.yaml": RUBRIC % self.item})

    def _view(self, id):
        state = Desk(self.folder / "out", "one", Part()).state()
        (key,) = (it["key"] for it in state["answers"] if f"Sample {id} ({id})" in it["names"])
        return key, state["questions"][0]["views"][key]

    def _row(self, file, id):
        with (self.folder / "out" / file).open(encoding="utf-8-sig", newline="") as opened:
            return next(row for row in csv.DictReader(opened) if [*row.values()][0].endswith(id))

    def _check(self, id, said):
        result = json.loads((self.folder / f"out/students/{id}/results.json").read_bytes())
        is_graded, score = result["status"] == "graded", result["score"]
        for each in result["criteria"] if is_graded else ():
            flag = f"({id}): {each['score']} of {each['max_score']} for {each['name']}"
            assert each["score"] <= each["max_score"] or flag in said

        final = str(score) if is_graded else ""
        assert (
            self._row("grades.csv", id)["score"] == self._row("gradebook.csv", id)["Grade"] == final
        )
        report = (self.folder / f"out/students/{id}/report.html").read_bytes()
        with zipfile.ZipFile(self.folder / "out/moodle-feedback.zip") as packed:
            assert packed.read(f"Sample {id}_{id}_assignsubmission_file/feedback.html") == report
        assert f"<title>{score} / 10 ".encode() in report

        marks, (_, view) = self.marked.get((id, self.work[id]), {}), self._view(id)
        assert sorted(mark.marker for mark in view["marks"]) == sorted(marks)
        if not marks and any(student == id for student, _ in self.marked):
            assert view["offers"]
        if is_graded:
            (style,) = set(marks.values())
            works = 6 if self.is_mended and "return x" in self.work[id] else 3
            late = max(0, self.days[id] - self.extended[id])
            assert id in self.adjusted or score == works + style - late
        else:
            assert view["problem"] or not marks or "by hand when the checks gave" in said


EVENTS = "hand_in extend mark mark mark dispute reword follow_rewording adjust mend regrade kill"


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAIRDEAL_TEST_TERMS", "2"))))
def test_no_order_of_events_loses_a_mark_or_splits_a_grade(tmp_path, seed):
    chance = random.Random(seed)
    term, events = Term(tmp_path, chance), EVENTS.split()
    for event in chance.sample(events, len(events)) + chance.choices(events, k=6):
        getattr(term, event)(chance.choice(IDS))
    term.regrade()
