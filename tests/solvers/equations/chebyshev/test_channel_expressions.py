"""Expressions in output with a Chebyshev axis, against numpy's polynomials."""

import numpy as np
import pytest
from channel_outputs import (
    HEIGHT,
    LOWER,
    PLACES,
    derivative,
    first,
    mean_across,
    volume_mean,
    write_state,
)
from numpy.testing import assert_allclose


@pytest.mark.parametrize(
    ("dimensions", "precision"), [(1, "double"), (2, "double"), (3, "double"), (3, "single")]
)
def test_derivatives_and_means_across_the_walls(whorl, dimensions, precision):
    c = "xyz"[dimensions - 1]
    define = {
        "slope": f"d{c}(T)",
        "third": f"d{c}(d{c}(d{c}(T)))",
        "of_product": f"d{c}(T^2)",
        "weighted": f"{c}*T",
        "layer": f"spectral(k{c} == 0, d{c}(T^2) + T)",
        "none": f"d{c}(spectral(k{c} == 0, T)) + T",
        "excess": "T - mean(T)",
    }
    columns = {
        "plain": "mean(T)",
        "rise": f"mean(d{c}(T))",
        "bend": f"mean(d{c}(d{c}(T)) + 2)",
        "spread": "mean((T - mean(T))^2)",
        "mixed": f"mean(T*d{c}(T))",
        "cube": "mean(T^3)",
        "moment": f"mean({c}^2*T)",
        "top": "highest(T)",
    }
    output = {"snapshots": {"fields": ["T", *define]}, "statistics": {"columns": columns}}
    write_state(whorl, dimensions, output, precision, define=define)
    whorl.run()

    t = first(whorl, "T")
    height = (LOWER + HEIGHT * (1 + PLACES) / 2).reshape(-1, *[1] * (dimensions - 1))
    rounding = 1e-14 if precision == "double" else 1e-6
    fields = {  # with the number of derivatives
        "slope": (derivative(t), 1),
        "third": (derivative(t, 3), 3),
        "of_product": (2 * t * derivative(t), 1),
        "weighted": (height * t, 0),
        "layer": (mean_across(2 * t * derivative(t) + t) + 0 * t, 1),
        "none": (t, 0),
        "excess": (t - volume_mean(t), 0),
    }
    for name, (values, order) in fields.items():
        error = np.abs(first(whorl, name) - values).max()
        assert error < 10 * rounding * 50**order, name
    numbers = {
        "plain": (volume_mean(t), 0),
        "rise": (-1 / HEIGHT, 0),
        "bend": (volume_mean(derivative(t, 2)) + 2, 1),
        "spread": (volume_mean(t**2) - volume_mean(t) ** 2, 0),
        "mixed": (volume_mean(t * derivative(t)), 0),
        "cube": (volume_mean(t**3), 0),
        "moment": (volume_mean(height**2 * t), 0),
        "top": (t.max(), 0),
    }
    for name, (value, order) in numbers.items():
        assert abs(whorl.column(name)[0] - value) < 10 * rounding * 50**order, name


def test_derived_fields_and_means_along_the_walls(whorl):
    define = {
        "spin": "curl(velocity)",
        "both": "dx(dz(T))",
        "profile": "dz(spectral(kx == 0 && ky == 0, velocity.z*T))",
        "push": "dz(pressure)",
    }
    columns = {
        "loss": "mean(dissipation)",
        "level": "mean(pressure)",
        "sink": "mean(div(velocity)^2)",
    }
    fields = ["T", "velocity", "vorticity", "pressure", *define]
    output = {"snapshots": {"fields": fields}, "statistics": {"columns": columns}}
    write_state(whorl, 3, output, define=define)
    whorl.run()
    t, w = first(whorl, "T"), first(whorl, "velocity")[..., 2]
    along_x = np.fft.irfft(1j * np.arange(10) * np.fft.rfft(t))
    profile = derivative((w * t).mean(axis=(1, 2), keepdims=True)) + 0 * t
    assert_allclose(first(whorl, "spin"), first(whorl, "vorticity"), rtol=0, atol=1e-13)
    assert_allclose(first(whorl, "both"), derivative(along_x), rtol=0, atol=1e-11)
    assert_allclose(first(whorl, "profile"), profile, rtol=0, atol=1e-12)
    assert_allclose(first(whorl, "push"), derivative(first(whorl, "pressure")), rtol=0, atol=1e-11)
    assert_allclose(whorl.column("loss"), whorl.column("dissipation"), rtol=1e-13)
    assert np.abs(whorl.column("level") + whorl.column("sink")).max() < 1e-14


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("inv_lap(T)", "'inv_lap' does not work with a chebyshev axis"),
        ("spectral(exp(-k^2), T)", "z has no wavenumber"),
        ("spectral(i*kz, T)", "z has no wavenumber"),
    ],
)
def test_multipliers_without_a_meaning_are_refused(whorl, formula, message):
    write_state(whorl, 3, {"snapshots": {"fields": ["bad"]}}, define={"bad": formula})
    assert message in whorl.run(code=2).stderr
    assert not whorl.out.exists()
