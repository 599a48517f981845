import numpy as np

from filterd.training.folds import assign_folds, held_out


def test_near_copies_share_a_fold_and_each_fold_has_each_class():
    classes, templates = np.repeat([0, 1, -1], [60, 30, 9]), np.arange(99) // 3
    folds = assign_folds(classes, templates)
    assert all(len(set(folds[templates == template])) == 1 for template in templates)
    assert [np.bincount(classes[rows]).tolist() for rows in held_out(folds)] == [[12, 6]] * 5


def test_a_class_that_is_mostly_one_template_is_dealt_text_by_text():
    folds = assign_folds(np.zeros(20, int), np.maximum(np.arange(20), 12))
    assert np.bincount(folds).tolist() == [4] * 5
