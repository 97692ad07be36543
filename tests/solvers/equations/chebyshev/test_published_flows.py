"""Instabilities and convection between walls without slip, against published figures."""

import numpy as np
import pytest
from channels import field, last, run_quietly, write


def amplitude(whorl, step):
    """That of the longest wave of the velocity across the walls, near the middle."""
    velocity = field(whorl, "velocity", step=step)
    return np.fft.rfft(velocity[len(velocity) // 2, ..., -1].ravel())[1]


@pytest.mark.parametrize(
    ("reynolds", "speed"),
    [(10000, 0.23752649 + 0.00373967j), (8000, 0.247075060175 + 0.002664410371j)],
)
def test_orr_sommerfeld_growth_rates(whorl, reynolds, speed):
    """The first figure is that of Orszag (1971). By t = 500 the other modes have died away."""
    physics = {"viscosity": 1 / reynolds, "forcing": [2 / reynolds, 0]}
    initial = {"velocity": ["1 - y^2 - 4e-8*y*(1 - y^2)*sin(x)", "-1e-8*(1 - y^2)^2*cos(x)"]}
    write(
        whorl,
        [4, 120],
        [2 * np.pi, 2],
        physics,
        {"end": 510, "dt": 0.125},
        [0, -1],
        initial=initial,
    )
    run_quietly(whorl, "output.snapshots.every=500", "output.statistics.every=100")
    rate = np.log(amplitude(whorl, -1) / amplitude(whorl, -2)) / 10
    assert rate.real == pytest.approx(speed.imag, rel=1e-4)
    assert -rate.imag == pytest.approx(speed.real, rel=1e-6)


def convection(whorl, points, period, rayleigh, end, size, prandtl=1, **blocks):
    z = "xyz"[len(points) - 1]
    scalar = {"diffusivity": 1, "buoyancy": [0] * (len(points) - 1) + [prandtl * rayleigh]}
    along = "x" if len(points) == 2 else "(x + y)/sqrt(2)"
    lengths = [period] if len(points) == 2 else [period * np.sqrt(2)] * 2
    write(
        whorl,
        points,
        [*lengths, 1],
        {"viscosity": prandtl, "scalars": {"T": scalar}},
        {"end": end},
        initial={"T": f"1 - {z} + {size}*sin(pi*{z})*cos(2*pi*{along}/{period})"},
        boundaries={"T": {z: [1, 0]}, **blocks},
    )


@pytest.mark.parametrize(
    ("wall", "wavenumber", "onset"),
    [("no_slip", 3.1163236, 1707.76178), ("free_slip", np.pi / np.sqrt(2), 27 * np.pi**4 / 4)],
)
def test_the_onset_of_convection_with_default_steps(whorl, wall, wavenumber, onset):
    rates = []
    for factor in (0.999, 1.001):
        period = 2 * np.pi / wavenumber
        convection(whorl, [8, 32], period, factor * onset, 3, 1e-7, velocity={"y": wall})
        run_quietly(whorl)
        time, energy = (whorl.column(name)[-20:] for name in ("time", "energy"))
        rates.append(np.polyfit(time, np.log(energy), 1)[0])
    assert np.interp(0, rates, [0.999, 1.001]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("points", "rayleigh", "end", "nusselt"),
    [
        ([24, 32], 2000, 8, 1.212037),
        ([48, 40], 10000, 2, 2.648664),
        ([24, 24, 24], 2000, 5, 1.212037),
    ],
)
def test_steady_rolls_have_the_published_nusselt_number(whorl, points, rayleigh, end, nusselt):
    """Wen, Goluskin and Doering (2022). In 3D the rolls lie along the diagonal."""
    convection(whorl, points, 2, rayleigh, end, 0.15)
    run_quietly(whorl)
    for definition in ("lower", "upper", "flux", "thermal", "viscous"):
        assert last(whorl, f"T_nusselt_{definition}") == pytest.approx(nusselt, rel=1e-5)
