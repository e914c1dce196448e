"""Tables cross as plain data when a pass is confirmed, and at no other time."""

import json

import numpy as np
import pandas as pd
import pytest
from test_wire import Side

from grader.sandbox.errors import ProcessStopped

DAYS = pd.date_range("2027-01-01", periods=3)
COLUMNS = {
    "whole": [1, 2, 3],
    "small": np.array([1, 2, 3], "uint8"),
    "decimal": [0.5, None, np.inf],
    "text": ["a", None, "é"],
    "objects": pd.array(["a", 1, (2, 3)], dtype=object),
    "lists": [[1], [], [2, 3]],
    "nullable": pd.array([1, None, 3], "Int64"),
    "maybe": pd.array([True, None, False], "boolean"),
    "string": pd.array(["a", None, "c"], "string"),
    "ranks": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "days": DAYS,
    "zoned": DAYS.tz_localize("Europe/Oslo"),
    "utc": DAYS.tz_localize("UTC"),
    "gaps": DAYS - DAYS[0],
    "months": DAYS.to_period("M"),
    "dates": DAYS.date,
}
FRAME = pd.DataFrame(COLUMNS)
TABLES = [
    FRAME,
    FRAME.iloc[:0],
    FRAME[[]],
    FRAME[["whole", "whole"]].T,
    FRAME.set_index(["text", "days"]),
    FRAME.groupby("ranks", observed=False)[["whole"]].agg(["sum", "mean"]),
    pd.DataFrame({"a": [1, 2, 3]}, DAYS.rename("day")),
    *(FRAME.set_index(name)["whole"] for name in COLUMNS if name not in ("whole", "lists")),
    FRAME.dtypes,
    FRAME.iloc[1],
]


def sides():
    ours, theirs = Side(True), Side(False)
    ours.table.copies_tables = theirs.table.copies_tables = True
    return ours, theirs


@pytest.mark.parametrize("table", TABLES)
def test_a_table_arrives_as_it_was(table):
    ours, theirs = sides()
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(ours.read(theirs.write(table)), table, check_index_type=True)


@pytest.mark.parametrize(
    "value",
    [
        *(pd.NA, pd.NaT, DAYS[0], DAYS[0].tz_localize("Asia/Tokyo"), DAYS[1] - DAYS[0]),
        *(pd.Period("2027Q1"), pd.Interval(0, 2.5), np.datetime64("2027-01-01"), np.dtype(int)),
        *(FRAME.columns, FRAME["text"].unique(), DAYS.to_numpy(), np.array([[1, "a"]], object)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_so_does_any_other_value_of_theirs(value):
    ours, theirs = sides()
    copy = ours.read(theirs.write(value))
    assert (type(copy), repr(copy)) == (type(value), repr(value))


def test_a_change_in_place_is_copied_back():
    (ours, theirs), table = sides(), FRAME[["whole", "text"]].copy()
    lent = theirs.read(ours.write(table))
    lent.dropna(inplace=True)
    lent["twice"] = 2 * lent["whole"]
    assert ours.read(theirs.write(lent)) is table
    assert table["twice"].to_dict() == {0: 2, 2: 6}


def test_no_table_is_taken_unless_it_was_asked_for():
    for value in (FRAME, DAYS):
        with pytest.raises(ProcessStopped, match="garbled"):
            Side(True).read(sides()[1].write(value))


@pytest.mark.parametrize(
    "parts",
    [
        ["flat", "|O", ["builtins.tuple", 1], "AAAAAAAAAAA="],
        ["flat", "|V8", ["builtins.tuple", 1], "AAAAAAAAAAA="],
        ["range", None, 0, 10**15, 1],
        ["read_pickle", "x"],
    ],
)
def test_only_listed_types_of_a_bounded_size_are_built(parts):
    with pytest.raises(ProcessStopped, match="garbled"):
        sides()[0].read(json.dumps([["table", ["builtins.tuple", *parts]], [], []]).encode())
