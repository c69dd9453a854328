import numpy as np
import pytest

from jobrec.topk.products import ByteLayer


@pytest.mark.parametrize(("rows", "width", "outputs"), [(1, 5, 1), (17, 64, 6), (50, 200, 31), (33, 384, 384)])
def test_a_layer_is_near_the_float_product_whatever_the_scale_of_a_row(rows, width, outputs):
    random = np.random.default_rng(0)
    weight, bias = random.standard_normal((outputs, width), np.float32), random.standard_normal(outputs, np.float32)
    inputs = random.standard_normal((rows, width), np.float32) * np.logspace(-2, 4, rows, dtype=np.float32)[:, None]
    layer = ByteLayer(weight, bias)

    errors = np.abs(layer(inputs) - (inputs @ weight.T + bias))

    assert (errors < 0.03 * np.linalg.norm(inputs, axis=1)[:, None] * np.abs(weight).max()).all()
    assert np.array_equal(layer(inputs[-1:]), layer(inputs)[-1:])
    assert np.array_equal(layer(np.zeros((1, width), np.float32))[0], bias)


def test_shapes_that_do_not_fit_raise():
    weight = np.ones((3, 4), np.float32)
    with pytest.raises(ValueError, match="bias"):
        ByteLayer(weight, weight[0])
    with pytest.raises(ValueError, match="rows of 4"):
        ByteLayer(weight, weight[:, 0])(weight.T)
