"""Random expressions and equations, against NumPy and against rearrangements of themselves.

WHORL_SEEDS=100:200 runs those seeds in place of the usual few.
"""

import os
from random import Random

import numpy as np
import pytest
from numpy_expressions import SPACE, Box, rank, text
from random_expressions import FIELDS, Generator
from typed_decks import solve, typed

GRIDS = [[24], [15, 12], [9, 8, 10], [25], [12, 11, 1], [16, 18], [7, 1, 9]]
# One step of length one integrates a source by Simpson's rule. The fourth sample repeats the first
# with rounding errors, and the fifth has other fields.
TIMES, WEIGHTS = np.array([0, 0.5, 1, 0, 0]).reshape(5, 1, 1, 1), np.array([1, 4, 1, 0, 0]) / 6


def seeds(count):
    bounds = os.environ.get("WHORL_SEEDS", f"0:{count}")
    return pytest.mark.parametrize("seed", range(*map(int, bounds.split(":"))))


class Case:
    """A box with random fields, which have mode numbers up to `band`."""

    def __init__(self, seed, points, dealias, band, degree=1, **kind):
        self.random, self.points, self.dealias = Random(seed), points, dealias
        self.lengths = [self.random.choice([2 * np.pi, 5, 8.5]) for _ in points]
        self.generator = Generator(self.random, len(points), **kind)
        self.box = Box(points, self.lengths, degree + 1)
        self.initial = {}
        for name, field in self.generator.fields.items():
            if field == "complex":
                parts = [self.add_part(f"{name}_{part}", 0, band) for part in ("real", "imag")]
                self.box.names[name] = parts[0] + 1j * parts[1]
            else:
                value = self.add_part(name, field != "real", band)
                self.box.names[name] = self.box.projected(value) if field == "solenoidal" else value

    def add_part(self, name, is_vector, band):
        def waves():
            tree = round(self.random.uniform(-0.3, 0.3), 2)
            for size in (0.4, 0.3, 0.2):
                tree = ("+", tree, ("*", size, ("sin", self.generator.wave(self.lengths, band))))
            return tree

        tree = ("list", *[waves() for _ in self.points]) if is_vector else waves()
        self.initial[name] = [text(part) for part in tree[1:]] if is_vector else text(tree)
        return self.box.full(self.box.value(tree))

    def random_type(self):
        kinds = ["real", "real", "complex", "vector", *["solenoidal"] * (len(self.points) > 1)]
        return self.random.choice(kinds)

    def expression(self, kind, depth):
        return self.generator.expression(kind in ("vector", "solenoidal"), kind == "complex", depth)

    def solve(self, whorl, equations, fields, **blocks):
        """Returns the fields of the equations, in the layout of the box."""
        frozen = dict.fromkeys(self.generator.fields, "0")
        texts = frozen | {name: str(text(tree)) for name, tree in equations.items()}
        deck = typed(self.generator.fields | fields, texts, self.initial, self.points, **blocks)
        deck["grid"] |= {"length": self.lengths, "dealias": self.dealias}
        arrays, found = solve(whorl, deck), {}
        for name, kind in fields.items():
            if kind == "complex":
                found[name] = arrays[f"{name}_real"] + 1j * arrays[f"{name}_imag"]
            else:
                found[name] = arrays[name]
            whole = found[name].reshape(*self.box.shape, -1)
            found[name] = (
                whole[..., 0] if kind in ("real", "complex") else np.moveaxis(whole, -1, 0)
            )
        return found

    def retained(self, kind, value):
        value = self.box.multiplied(np.ones(1), value)
        return self.box.projected(value) if kind == "solenoidal" else value

    def integral(self, tree, rounding, tolerance):
        """Returns the integral over a unit of time with the fields held, or None if the expression
        is ill-conditioned, or has a part whose derivative the solver would take analytically."""
        noise, formulas = np.random.default_rng(0), []

        def disturb(part, value):
            if not isinstance(part, tuple) and part not in self.generator.fields:
                return value
            value = np.array(self.box.full(value + 0 * TIMES))
            if not isinstance(part, tuple):
                value[..., 4, :, :, :] += 0.1 * noise.normal(size=self.box.shape[1:])
            first = value[..., 0, :, :, :]
            uses_fields = any(name in leaves(part) for name in self.generator.fields)
            if (
                uses_fields
                and np.ptp(first, SPACE).any()
                and np.allclose(first, value[..., 4, :, :, :])
            ):
                formulas.append(np.abs(first).max() > 1e-9)
            errors = rounding * max(1, np.abs(first).max()) * noise.normal(size=(2, *first.shape))
            value[..., 3, :, :, :] += errors[0] + (1j * errors[1] if np.iscomplexobj(value) else 0)
            return value

        self.box.names["t"] = TIMES
        value = self.box.full(self.box.value(tree, disturb))
        error = np.abs(value[..., 3, :, :, :] - value[..., 0, :, :, :]).max()
        size = np.abs(value[..., :4, :, :, :]).max()
        if any(formulas) or not (size < 1e4 and error < tolerance * max(1, size)):
            return None
        return np.einsum("s,...szyx->...zyx", WEIGHTS[:3], value[..., :3, :, :, :])[
            ..., None, :, :, :
        ]

    def random_system(self, depth):
        """Coupled equations for all fields, in which the highest derivative damps."""
        equations = {}
        for name, kind in self.generator.fields.items():
            tree = ("*", -0.002, ("lap", ("lap", name)))
            for deep in (1, 1, depth):
                tree = ("+", tree, ("*", 0.3, self.expression(kind, deep)))
            equations[name] = tree
        return equations

    def advance(self, equations, end, steps):
        """The classical Runge-Kutta scheme, on the whole right side."""
        box, kinds = self.box, self.generator.fields

        def rates(time, state, factor, slopes):
            box.names |= {name: state[name] + factor * slopes[name] for name in state}
            box.names["t"] = np.full((1,) * 4, time)
            return {name: self.retained(kinds[name], box.value(equations[name])) for name in state}

        state, dt = {name: box.names[name] for name in kinds}, end / steps
        start = dict(state)
        for step in range(steps):
            slopes = [state]
            for share in (0, 0.5, 0.5, 1):
                slopes.append(rates((step + share) * dt, state, share * dt, slopes[-1]))
            _, a, b, c, d = slopes
            state = {n: state[n] + dt / 6 * (a[n] + 2 * b[n] + 2 * c[n] + d[n]) for n in state}
        box.names |= start
        return state


def leaves(tree):
    return set().union(*map(leaves, tree[1:])) if isinstance(tree, tuple) else {tree}


def assert_close(found, expected, tolerance, equations):
    errors = {}
    for name, value in expected.items():
        assert rank(found[name]) == rank(value)
        error = np.abs(found[name] - value).max() / max(1, np.abs(value).max())
        if not error < tolerance:
            errors[name] = f"{error:.2g} in {text(equations[name])}"
    assert errors == {}


def check_sources(whorl, case, count, draw, tolerance=1e-11, precision="double"):
    """Integrates `count` expressions, each into a field of its own. `draw()` returns the type of a
    field, and its source."""
    rounding = np.finfo(precision).eps
    fields, equations, expected = {}, {}, {}
    while len(fields) < count:
        kind, tree = draw()
        integral = case.integral(tree, 4 * rounding, tolerance / 4)
        if integral is not None:
            name = f"f{len(fields)}"
            fields[name], equations[name] = kind, tree
            expected[name] = case.retained(kind, integral)
    blocks = {"time": {"dt": 1, "steps": 1}, "compute": {"precision": precision}}
    assert_close(case.solve(whorl, equations, fields, **blocks), expected, tolerance, equations)


@seeds(14)
def test_random_expressions_equal_numpy(whorl, seed):
    points, is_single = GRIDS[seed % len(GRIDS)], seed % 4 == 3
    # The identities that save transforms hold only while products do not alias.
    modes = ("two_thirds", 1, 2) if seed % 3 == 0 and min(points) > 9 else ("none", 3)
    case = Case(seed, points, *modes, jumps=not is_single)

    def draw():
        kind = case.random_type()
        return kind, case.expression(kind, case.random.choice([2, 3, 3, 4]))

    accuracy = (1e-4, "single") if is_single else ()
    check_sources(whorl, case, case.random.choice([2, 6, 10]), draw, *accuracy)


@seeds(5)
def test_equations_that_share_products_equal_numpy(whorl, seed):
    """The solver finds identities and common sums in these, which hold only without aliasing."""
    degree = 2 + seed % 2
    n = 2 * (degree + 1) + 1
    points = [[n], [n, n + 1], [n + 1, n, n], [n, n, 1], [1, n, n]][seed % 5]
    case = Case(seed, points, "auto", 2, degree, polynomial=True)
    pool = {rank: case.generator.usual_terms(rank, degree) for rank in (0, 1)}
    first = [("real", ("^", "q", degree))]

    def draw():
        if first:
            return first.pop()
        kind = case.random_type()
        terms = pool[kind in ("vector", "solenoidal")]
        tree = case.random.choice(terms)
        for _ in range(case.random.randint(0, 2)):
            tree = ("+", tree, ("*", case.generator.number(), case.random.choice(terms)))
        return kind, tree

    check_sources(whorl, case, case.random.choice([2, 3, 8]), draw)


@seeds(2)
def test_derivatives_of_formulas_equal_spectral_ones(whorl, seed):
    case = Case(seed, [[128], [64, 64]][seed % 2], "none", 1, fields={"u": "real"}, jumps=False)

    def draw():
        name = case.random.choice(["dx", "lap", "d" + case.generator.axes[-1]])
        case.box.names["t"] = TIMES
        while True:
            formula = case.generator.formula(2)
            modes = np.abs(np.fft.fftn(case.box.full(case.box.value(formula)), axes=SPACE))
            if (modes * (case.box.squared > 28**2)).max() < 1e-14 * modes.max():
                return "real", (name, formula)

    case.lengths = [2 * np.pi] * len(case.points)
    case.box, case.initial = Box(case.points, case.lengths), {}
    check_sources(whorl, case, 8, draw, 1e-9)


def coupled_case(seed):
    random = Random(seed)
    names = ["u", *random.sample(sorted(FIELDS.keys() - {"u"}), random.randint(0, 3))]
    points = [[16], [10, 9], [6, 7, 6], [9, 10, 1]][seed % 4]
    fields = {name: FIELDS[name] for name in names}
    return Case(seed, points, "none", 1, fields=fields, polynomial=seed % 3 > 0, jumps=False)


def tame_system(case, end, steps):
    """Returns equations that `steps` steps integrate well, with the fields at their end."""
    while True:
        equations = case.random_system(2)
        coarse, fine = (case.advance(equations, end, count) for count in (steps // 2, steps))
        if all(np.abs(coarse[name] - fine[name]).max() < 1e-7 for name in fine):
            return equations, fine


@seeds(6)
def test_random_coupled_systems_follow_numpy(whorl, seed):
    case = coupled_case(seed)
    equations, expected = tame_system(case, 0.05, 8)
    time = {"dt": 0.05 / 16, "steps": 16, "scheme": ["etdrk4", "rk4"][seed // 4 % 2]}
    found = case.solve(whorl, equations, case.generator.fields, time=time)
    assert_close(found, expected, 1e-7, equations)


@seeds(4)
def test_rearranging_equations_changes_only_the_rounding(whorl, seed):
    case = coupled_case(seed)
    equations, _ = tame_system(case, 0.05, 8)
    definitions = {}
    others = {name: case.generator.rearranged(e, definitions) for name, e in equations.items()}
    define = {name: text(tree) for name, tree in definitions.items()}
    # With steps this long, another split into linear and explicit terms would show.
    fields, time = case.generator.fields, {"dt": 0.05, "steps": 2}
    expected = case.solve(whorl, equations, fields, time=time)
    assert_close(
        case.solve(whorl, others, fields, time=time, define=define), expected, 1e-12, others
    )


@pytest.mark.parametrize("points", [[9, 8], [5, 6, 7]])
def test_multipliers_that_tell_the_two_zeros_apart(whorl, points):
    case = Case(0, points, "none", 2)
    symbols = [("atan2", "kx", "ky"), ("atan", ("/", "ky", "kx")), ("tanh", ("^", "ky", -1))]
    trees = iter([("spectral", symbol, field) for symbol in symbols for field in "uA"])
    check_sources(whorl, case, 6, lambda: ("complex", next(trees)))


def test_a_slow_reaction_is_not_found_as_the_difference_of_two_fast_ones(whorl):
    case = Case(0, [16], "none", 2)
    a, b, fast = ("^", "u", 2), ("^", "q", 2), ("*", 1e12, ("*", "u", "q"))
    equations = {"f": ("+", a, fast), "g": ("+", b, fast), "h": ("-", a, b)}
    found = case.solve(whorl, equations, dict.fromkeys("fgh", "real"), time={"dt": 1, "steps": 1})
    assert_close(
        found, {"h": case.retained("real", case.box.value(equations["h"]))}, 1e-13, equations
    )


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_field_near_a_distant_root_needs_few_default_steps(whorl, precision):
    equations = {"a": "-(a - 300)^5", "b": "(b - 300)*(301 - b)", "c": "64*(1 - c)^7"}
    initial = {"a": "301", "b": "300.5", "c": "0.5"}
    blocks = {"time": {"end": 1}, "compute": {"precision": precision}}
    found = solve(whorl, typed(dict.fromkeys("abc", "real"), equations, initial, [8], **blocks))
    exact = {"a": 300 + 5**-0.25, "b": 300 + 1 / (1 + np.exp(-1)), "c": 1 - 448 ** (-1 / 6)}
    assert {name: found[name].mean() for name in exact} == pytest.approx(exact, rel=1e-5)
    assert whorl.column("step")[-1] < 100


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(
    ("equation", "root", "power"),
    [
        ("-(abs(u) - 100)^7", 100, 7),
        ("-(abs(u) - 300)^3", 300, 3),
        ("-(abs(u) - v)^7", 100, 7),
        ("-(u^2/v - v)^3/(u/v + 1)^3", 100, 3),
        ("-(u - v)^7 + 1e-30*u^2*v", 100, 7),
        ("-(u - v)*(abs(u) - v)*(u - v)*(abs(u) - v)*(u - v)", 100, 5),
        ("-(u - v)*(abs(u) - v)*(abs(u) - abs(v))", 300, 3),
        ("-(u - v)*(2*u - v - 300)*(u - 2*v + 300)/2", 300, 3),
        ("-(abs(u) - 300)*(abs(u) - v)", 300, 2),
        ("-abs(u - v)^6*(u - v)", 100, 7),
        ("-(1 + abs(u) - v)^5", 100, 5),
        ("-(u + 65)^3", -65, 3),
        ("-(u + 65)^7", -65, 7),
    ],
)
def test_a_power_of_a_small_difference_loses_no_digits(whorl, precision, equation, root, power):
    """The distance d from the root starts at one, and obeys dd/dt = -d^power."""
    initial = {"u": str(root + 1), "v": str(root + equation.startswith("-(1 +"))}
    blocks = {"time": {"end": 1}, "compute": {"precision": precision}}
    deck = typed({"u": "real", "v": "real"}, {"u": equation, "v": "0"}, initial, [8], **blocks)
    found = solve(whorl, deck)["u"].astype(float).mean() - root
    assert found == pytest.approx(power ** (-1 / (power - 1)), abs=1e-3)


def test_a_power_of_a_sum_of_functions_is_not_multiplied_out(whorl):
    equation = "((tanh(u) - exp(u))^3 + sin(u) + cos(u) + u)^5 + (tanh(u) + exp(u) + sin(u) + u)^8"
    u = 0.1
    rate = ((np.tanh(u) - np.exp(u)) ** 3 + np.sin(u) + np.cos(u) + u) ** 5
    rate += (np.tanh(u) + np.exp(u) + np.sin(u) + u) ** 8
    deck = typed({"u": "real"}, {"u": equation}, {"u": str(u)}, [8], time={"dt": 1e-9, "steps": 1})
    assert (solve(whorl, deck)["u"].mean() - u) / 1e-9 == pytest.approx(rate, rel=1e-6)
