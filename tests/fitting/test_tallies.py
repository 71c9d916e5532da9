"""The quick ways of sorting and counting trials agree with the plain ones."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from cuelab.fitting.buttons import quantile
from cuelab.fitting.screening.study import is_code, numbered, rows_by
from cuelab.fitting.subject import indices_of

QUICK = settings(max_examples=40, derandomize=True, deadline=None)
LABELS = st.lists(st.sampled_from(["b", "a", "", None]), min_size=1)


@QUICK
@given(st.lists(st.floats(-1e3, 1e3), min_size=1), st.floats(0, 1))
def test_quantiles_are_numpys(values, share):
    assert abs(quantile(np.array(values), share) - np.quantile(values, share)) < 1e-9


@QUICK
@given(st.lists(st.tuples(*[st.sampled_from([0.0, 1.5, None])] * 3), min_size=1))
def test_rows_are_numbered_as_they_first_come(rows):
    distinct = list(dict.fromkeys(rows))
    assert numbered(*np.array(rows, float).T).tolist() == [distinct.index(row) for row in rows]


def test_many_columns_do_not_overflow_the_first_away():
    # With the blank, each later column multiplies the numbers by 4.
    later = [np.array([0, 0, 1, 2])] * 40
    assert numbered(np.array([0, 1, 0, 0]), *later).tolist() == [0, 1, 2, 3]


@QUICK
@given(LABELS, st.booleans())
def test_rows_are_grouped_as_by_pandas(labels, sort):
    column = pd.Series(labels, dtype="str")
    plain = [(name, list(own.index)) for name, own in column.groupby(column, sort=sort)]
    assert [(name, list(rows)) for name, rows in rows_by(column, sort=sort).items()] == plain


@QUICK
@given(LABELS)
def test_labels_are_placed_as_by_pandas(labels):
    column, names = pd.Series(labels, dtype="str"), ("", "b")
    assert indices_of(column, names).tolist() == pd.Index(names).get_indexer(column).tolist()


def test_codes_of_either_sign_are_told_from_their_neighbours():
    assert is_code(np.array([77, -999, 999.99, -9999999])).all()
    assert not is_code(np.array([0, 9, 998, 1e9, np.nan])).any()
