import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from models.matching.fields import Counts
from models.matching.postings import MIN_MERGE, Postings

# Some keys share their low bits, which is all that the filter on the unsorted part looks at.
KEYS = np.array([0, 1, 7, 1 << 16, (1 << 16) + 7, 1 << 30], np.int32)
counts = st.lists(st.sampled_from([0, 0, 1, 255]), min_size=len(KEYS), max_size=len(KEYS))
steps = st.lists(st.tuples(counts, st.sampled_from(["wait", "merge", "purge"])), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(steps, st.data())
def test_postings_agree_with_a_dense_matrix_through_adds_merges_and_purges(steps, data):
    postings, dense = Postings(), np.zeros((len(KEYS), 0), np.uint8)
    for column, then in steps:
        column = np.array(column, np.uint8)
        postings.add(Counts(KEYS[column > 0], column[column > 0]))
        dense = np.column_stack([dense, column])
        if then == "merge":
            postings.merge()
        elif then == "purge":
            alive = np.arange(dense.shape[1]) != data.draw(st.integers(0, dense.shape[1]))
            postings.purge(alive)
            dense *= alive
            assert postings.keys.tolist() == KEYS[dense.any(axis=1)].tolist()
        asked = sorted(data.draw(st.sets(st.integers(0, len(KEYS) - 1), min_size=1)))
        wanted = KEYS[asked] != data.draw(st.sampled_from(KEYS.tolist()))
        found = sum(part.toarray() for part in postings.holding(KEYS[asked], wanted))
        np.testing.assert_array_equal(found, dense[asked] * wanted[:, None])


def test_the_unsorted_part_is_merged_once_it_is_large():
    postings, terms = Postings(), Counts(np.arange(MIN_MERGE, dtype=np.int32), np.ones(MIN_MERGE, np.uint8))
    postings.add(terms)
    assert postings.matrix().nnz == 0
    postings.add(terms)
    assert postings.matrix().nnz == 2 * MIN_MERGE
