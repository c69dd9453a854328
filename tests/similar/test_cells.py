import numpy as np

from jobrec.arrays import unit_rows
from jobrec.similar import cells


def test_cells_find_most_exact_neighbours_and_cope_with_equal_vectors(monkeypatch):
    random = np.random.default_rng(0)
    centres = random.normal(size=(40, 16))
    vectors = unit_rows((centres[random.integers(40, size=9000)] + 0.2 * random.normal(size=(9000, 16))).astype("f4"))
    vectors[4500:] = vectors[-1]
    jobs = np.arange(9000, dtype=np.int32)
    exact = cells.neighbours(vectors, jobs, 5)
    monkeypatch.setattr(cells, "WHOLE_CATALOGUE", 100)

    found = cells.neighbours(vectors, jobs, 5)

    def closeness(nearest):
        return np.einsum("id,ikd->ik", vectors, vectors[nearest])

    assert (found != jobs[:, None]).all() and (found >= 0).all()
    assert np.isclose(closeness(found), closeness(exact)).mean() > 0.95
