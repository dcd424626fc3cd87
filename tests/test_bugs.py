import numpy as np
import pytest

import xglkit as xk
from xglkit import bugs
from xglkit._utils.distances import distances
from xglkit.data import Images, as_data


@pytest.mark.parametrize("kind", ["frame", "array", "text", "images"])
def test_a_decoy_misleads_a_model_until_it_is_rejected(kind, people, texts):
    plant, X = {
        "frame": (bugs.decoy_column, people.X),
        "array": (bugs.decoy_column, np.random.default_rng(0).normal(size=(120, 3))),
        "text": (bugs.decoy_word, texts.X),
        "images": (bugs.decoy_patch, np.random.default_rng(0).integers(256, size=(120, 4, 4))),
    }[kind]
    y = np.arange(120) % 2  # nothing but the decoy tells it
    before = as_data(X).fingerprint()

    train, decoys = plant(X, y)
    test, _ = plant(X, y, strength=0)

    assert as_data(X).fingerprint() == before
    session = xk.Session(train, labels=y)
    assert session.model.score(train, y) == 1
    assert session.model.score(test, y) < 0.65
    session.tell([xk.Irrelevant(set(decoys))])
    assert np.array_equal(session.model.predict(train), session.model.predict(test))


def test_a_decoy_patch_follows_the_published_recipe():
    images = np.zeros((200, 28, 28), np.uint8)
    images[:, 14, 14] = 255
    y = np.arange(200) % 10
    X, patches = bugs.decoy_patch(images, y)
    assert len(set(patches)) == 4
    for image, clean, patch, label in zip(X, images, patches, y, strict=True):
        mask = Images(images[:1]).mask([patch])
        assert image[mask].tolist() == [255 - 25 * label] * 16
        assert np.array_equal(image[~mask], clean[~mask])


def test_exactly_the_asked_share_of_labels_is_flipped():
    y = np.array(list("abc") * 100)
    flipped = bugs.flip_labels(y, 0.2)
    assert (flipped != y).sum() == 60
    assert set(flipped[y == "a"]) == {"a", "b", "c"}


def test_unknown_unknowns_are_whole_compact_clusters():
    X = np.random.default_rng(0).random((2000, 2))
    y = X[:, 0] > 0.5
    flipped, regions = bugs.unknown_unknowns(X, y)
    assert np.array_equal(flipped != y, regions >= 0)
    assert set(regions) == set(range(-1, 10))
    assert max(distances(X[regions == k]).max() for k in range(10)) < 0.25


def test_a_biased_start_is_one_tight_group_a_class():
    X = np.random.default_rng(0).random((600, 2))
    y = X[:, 0] > 0.5
    rows = bugs.biased_start(X, y)
    assert y[rows].tolist() == [False] * 5 + [True] * 5
    assert max(distances(X[group]).max() for group in (rows[:5], rows[5:])) < 0.2
    result = xk.compare(X, y, methods=["random"], cv=2, rounds=0, start=bugs.biased_start)
    assert result.curves.labels.tolist() == [10, 10]


def test_a_shifted_split_by_a_column(people):
    train, test = bugs.shifted_split(people.X, by="age", overlap=0)
    assert (len(test), sorted([*train, *test])) == (36, list(range(120)))
    assert people.X["age"].iloc[train].max() <= people.X["age"].iloc[test].min()


def test_a_shifted_split_of_any_data_is_further_apart_than_a_random_one(task):
    vectors = as_data(task.X).vectors

    def gap(train, test):
        return np.linalg.norm(vectors[train].mean(axis=0) - vectors[test].mean(axis=0))

    assert gap(*bugs.shifted_split(task.X)) > 1.5 * gap(*bugs.shifted_split(task.X, overlap=100))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bugs.decoy_word(["a"], [0, 1]), "length of y"),
        (lambda: bugs.decoy_patch(np.zeros((2, 8, 8)), [0, 1], size=9), "size must be"),
        (lambda: bugs.flip_labels([1, 1]), "two classes"),
        (lambda: bugs.unknown_unknowns([[0], [1]], [0, 1]), "n_clusters must be"),
        (lambda: bugs.shifted_split([[0], [1]], by="age"), "Unknown column"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(xk.InputError, match=cause):
        call()
