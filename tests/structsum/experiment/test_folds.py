import numpy as np
import pytest

from structsum.core.errors import StructsumError
from structsum.experiment.folds import (
    SMALL_TRAINING_SET,
    cross_validation,
    fold_of,
    seen_in_training,
)


def test_each_document_is_tested_once_and_trained_on_otherwise():
    folds = cross_validation(range(47), 10, seed=0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(47))
    assert {len(fold.test) for fold in folds} == {4, 5}
    for fold in folds:
        assert sorted([*fold.train, *fold.test]) == list(range(47))
        assert len(set(fold.small) & set(fold.train)) == SMALL_TRAINING_SET


def test_a_group_stays_in_one_fold():
    groups = np.random.default_rng(0).choice(list("aaabbcdefg"), 60)
    for fold in cross_validation(groups, 4, seed=0):
        assert len(fold.test) > 0
        assert not set(groups[fold.train]) & set(groups[fold.test])


def test_the_seed_decides_the_folds():
    first, again, other = (cross_validation(range(30), 3, seed)[0].test for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_too_few_groups_are_an_error():
    with pytest.raises(StructsumError, match="2 groups are too few for 3 folds"):
        cross_validation("aabb", 3, seed=0)


def test_a_copy_in_training_or_validation_is_found():
    texts = ["Rain fell.", "Snow came.", "Wind rose.", "rain  FELL.", "Snow came."]
    fold = fold_of(np.array([3]), np.arange(3), seed=0)
    assert seen_in_training(texts, [fold], validation=np.array([4])) == [0, 1]
