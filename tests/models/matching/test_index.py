import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from models.matching.fields import Field, hash_terms
from models.matching.index import Index

WORDS = [f"word{number}" for number in range(12)]
texts = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=15).map(" ".join), min_size=2, max_size=12)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def hashed(texts):
    return [hash_terms({Field.TEXT: text.split()}) for text in texts]


def assert_like_stock(index, queries, documents, taught_by):
    """`documents` maps the index's rows to their texts."""
    # Without a fixed vocabulary, the vectorizer would drop the words that came after its fit.
    vectorizer = TfidfVectorizer(sublinear_tf=True, vocabulary=WORDS).fit(taught_by)
    stock = NearestNeighbors(metric="cosine").fit(vectorizer.transform(documents.values()))
    wanted, places = stock.kneighbors(vectorizer.transform(queries), len(documents))
    wanted_rows = np.array(list(documents))[places]
    for count in (1, len(documents)):
        distances, rows = index.kneighbors(hashed(queries), count)
        np.testing.assert_allclose(distances, wanted[:, :count], atol=1e-5)
        for query, found in enumerate(rows):  # neighbours at the same distance may come in either order
            stock_distance = dict(zip(wanted_rows[query], wanted[query], strict=True))
            np.testing.assert_allclose([stock_distance[row] for row in found], distances[query], atol=1e-5)
            assert len(set(found)) == count


@quick
@given(texts, texts)
def test_one_field_gives_the_neighbours_and_distances_of_the_stock_pipeline(documents, queries):
    assert_like_stock(Index().fit(hashed(documents)), queries, dict(enumerate(documents)), taught_by=documents)


@quick
@given(texts, texts, texts, st.data())
def test_it_still_does_after_adds_and_removals(first, later, queries, data):
    index, documents = Index().fit(hashed(first)), dict(enumerate(first + later))
    for text in later:
        index.partial_fit(hashed([text]))
    for row in data.draw(st.sets(st.sampled_from(list(documents)), min_size=1, max_size=len(documents) - 1)):
        index.remove(row)
        del documents[row]
    assert_like_stock(index, queries, documents, taught_by=first)
    assert_like_stock(index.fit_idf(), queries, documents, taught_by=documents.values())


def test_term_weights_can_come_from_some_documents_only():
    documents = ["word1 word2", "word1 word3 word3", "word2 word4", "word2 word3"]
    index = Index().fit(hashed(documents)).fit_idf(np.array([True, True, False, False]))
    assert_like_stock(index, ["word1 word2 word4"], dict(enumerate(documents)), taught_by=documents[:2])


def test_fields_are_compared_separately_and_averaged():
    documents = [hash_terms({Field.TEXT: [text], Field.ERROR_LINES: [error]}) for text, error in ("ab", "ba", "ac")]
    distances, rows = Index(n_fields=2).fit(documents).kneighbors(documents[:1], 3)
    assert rows.tolist() == [[0, 2, 1]]
    assert distances[0] == pytest.approx([0, 0.5, 1], abs=1e-6)


def test_fit_starts_afresh_and_a_clone_keeps_only_the_parameters():
    index = Index(n_fields=2).partial_fit(hashed(["old", "older", "oldest"]))
    assert index.fit(hashed(["red", "green"])) is index
    assert index.kneighbors(hashed(["green"]), 2, return_distance=False).tolist() == [[1, 0]]
    assert vars(clone(index)) == index.get_params() == {"n_fields": 2}
    with pytest.raises(NotFittedError):
        clone(index).kneighbors(hashed(["green"]))


@pytest.mark.parametrize("count", [0, 2])
def test_an_impossible_number_of_neighbours_is_refused(count):
    index = Index().fit(hashed(["red", "green"]))
    index.remove(0)
    with pytest.raises(ValueError, match=f"n_neighbors is {count}"):
        index.kneighbors(hashed(["red"]), count)


def test_nearest_leaves_out_the_faint_and_the_later():
    index = Index().fit(hashed("abcd"), [(number, 10.0 * number, 0) for number in range(4)])
    assert index.nearest(np.array([0.1, 0.5, 0.7, 0.9]), 4, above=0.1, until=30).tolist() == [2, 1]
