"""whorl.fft.Transform against NumPy's FFT."""

import numpy as np
import pytest
import whorl
from numpy.testing import assert_allclose
from whorl.fft import Transform


@pytest.mark.parametrize("shape", [(30,), (7, 12), (6, 10, 16), (4, 1, 6)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("order", ["transposed", "restored"])
@pytest.mark.parametrize("batch", [None, 5])
def test_it_equals_numpy(shape, dtype, order, batch):
    is_complex = np.dtype(dtype).kind == "c"
    real, imaginary = np.random.default_rng(1).normal(size=(2, *[batch] * bool(batch), *shape))
    field = real + 1j * imaginary if is_complex else real
    axes = range(-len(shape), 0)
    expected = (np.fft.fftn if is_complex else np.fft.rfftn)(field, axes=axes, norm="forward")
    transform = Transform(shape[::-1], dtype, order=order, batch=batch, threads=2)
    rounding = 50 * np.finfo(dtype).eps
    assert (transform.points_shape, transform.modes_shape) == (field.shape, expected.shape)
    assert_allclose(transform.forward(field), expected, atol=rounding)
    values = transform.backward(expected)
    assert values.dtype == dtype
    assert_allclose(values, field, atol=rounding)


def test_the_mode_numbers_give_a_derivative_of_the_retained_modes():
    y, x = np.meshgrid(np.arange(12) * np.pi / 6, np.arange(16) * np.pi / 8, indexing="ij")
    transform = Transform([16, 12], truncation="two_thirds")
    kx, ky = transform.mode_numbers()
    modes = transform.forward(np.sin(2 * x - 3 * y) + np.cos(5 * y))
    assert modes.shape == (7, 6)
    assert_allclose(
        transform.backward(1j * (kx + 2 * ky) * modes), -4 * np.cos(2 * x - 3 * y), 0, 1e-13
    )


@pytest.mark.parametrize("order", ["transposed", "restored"])
@pytest.mark.parametrize(
    ("series", "wave", "derived", "slope", "k"),
    [
        ("cosine", np.cos, "sine", lambda angle: -np.sin(angle), np.pi),
        ("sine", np.sin, "cosine", np.cos, np.pi),
        ("quarter_cosine", np.cos, "quarter_sine", lambda angle: -np.sin(angle), 3.5 * np.pi / 3),
        ("quarter_sine", np.sin, "quarter_cosine", np.cos, 3.5 * np.pi / 3),
    ],
)
def test_the_wavenumbers_give_a_derivative_between_walls(series, wave, derived, slope, k, order):
    y, x = np.meshgrid((np.arange(10) + 0.5) * 3 / 10, np.arange(16) / 8, indexing="ij")
    transform = Transform([16, 10], series=["fourier", series], order=order)
    kx, ky = transform.wavenumbers([2, 3])
    modes = transform.forward(np.cos(2 * np.pi * x) * wave(k * y))
    assert modes.shape == (11, 9)
    assert abs(modes[3, 2]) == pytest.approx(8**-0.5)
    mixed = Transform([16, 10], series=["fourier", derived]).backward(-kx * ky * modes)
    assert_allclose(mixed, -2 * np.pi * np.sin(2 * np.pi * x) * k * slope(k * y), 0, 1e-12)


def test_one_series_serves_all_axes_and_keeps_the_mean_square():
    fields = np.random.default_rng(2).normal(size=(3, 4, 7, 6))
    transform = Transform([6, 7, 4], batch=3, series="sine")
    modes = transform.forward(fields)
    assert_allclose((abs(modes) ** 2).sum(axis=(1, 2, 3)), (fields**2).mean(axis=(1, 2, 3)), 1e-14)
    assert_allclose(transform.backward(modes), fields, 0, 1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Transform([]), "one to three"),
        (lambda: Transform(8), "one to three"),
        (lambda: Transform([0]), "at least 1"),
        (lambda: Transform([2**40]), "points"),
        (lambda: Transform([8], int), "dtype"),
        (lambda: Transform([8], order="natural"), "transposed, restored"),
        (lambda: Transform([8], series="dct"), "fourier, cosine"),
        (lambda: Transform([8], series=["sine", "sine"]), "2 entries"),
        (lambda: Transform([8], complex, series="sine"), "needs real values"),
        (lambda: Transform([8]).wavenumbers(0), "positive"),
        (lambda: Transform([8], comm="world"), "mpi4py"),
        (lambda: Transform([8, 4]).forward(np.zeros((8, 4))), r"shape \(4, 8\)"),
        (lambda: Transform([8]).forward(np.zeros(8, complex)), "must be real"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(whorl.InputError, match=message):
        call()
