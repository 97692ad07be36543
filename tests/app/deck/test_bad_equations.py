"""Typed equations that are wrong or too large are refused, with their place."""

import pytest
from typed_decks import check, refusal, typed

DECK = """\
grid: {points: [16, 16]}
physics:
  model: equations
  fields: {theta: real, A: complex, v: vector}
  equations:
    theta: EQUATION
    A: i*lap(A)
    v: -grad(theta)
define:
  speed: sqrt(v + 1)
initial: {}
time: {end: 1}
"""


def complaint_about(whorl, equation, **options):
    whorl.deck.write_text(DECK.replace("EQUATION", equation))
    message = whorl.run(code=2, **options).stderr
    assert not whorl.out.exists()
    assert message.count("deck.yaml:") == 1
    return message


@pytest.mark.parametrize(
    ("equation", "complaint"),
    [
        ("lap(thetta)", "unknown name 'thetta'; did you mean 'theta'? (column 5, at 'thetta)')"),
        ("lapp(theta)", "unknown function 'lapp'; did you mean 'lap'? (column 1"),
        ("theta + v", "cannot add a vector to a scalar (column 7"),
        ("speed", "cannot add a scalar to a vector (column 8 of 'define.speed'"),
        ("v", "is a vector, but the field theta is a scalar"),
        ("A*theta", "is a complex scalar, but the field theta is a scalar; take real(...)"),
        ("dz(theta)", "the grid has no z axis (column 1"),
        ("highest(theta)", "in outputs, but not in equations (column 1"),
        ("-lap(theta)", "makes theta grow without bound"),
        ("lap(lap(theta)) + lap(theta)", "at a rate proportional to k^4"),
    ],
)
def test_a_wrong_equation_is_refused_at_its_line(whorl, equation, complaint):
    message = complaint_about(whorl, equation)
    assert "deck.yaml:6:5: " in message
    assert complaint in message


def test_all_ranks_refuse_together(whorl):
    message = complaint_about(whorl, "theta * (1 - theta", ranks=3)
    assert "deck.yaml:6:12: " in message
    assert "never closed (column 9" in message


def test_a_field_needs_an_equation_and_an_equation_a_field(whorl):
    whorl.deck.write_text(DECK.replace("EQUATION", "0"))
    missing = whorl.run("physics.equations.A=", code=2).stderr
    assert "deck.yaml:4:25: the field A has no equation" in missing
    assert "did you mean 'theta'?" in whorl.run("physics.equations.teta=0", code=2).stderr


def test_growth_that_ends_and_dispersion_of_any_order_are_accepted(whorl):
    equations = {
        "u": "-u*dx(u) - 100*lap(u) - 1e-4*lap(lap(u))",
        "w": "1e6*dx(lap(lap(lap(w))))",
        "A": "1e6*i*lap(lap(A))",
        "h": "p",
        "p": "-lap(lap(h))",
    }
    fields = {**dict.fromkeys(equations, "real"), "A": "complex"}
    assert check(whorl, typed(fields, equations, {}, [16], time={"end": 1}))["notes"] == []


def scalar(equation, **blocks):
    return typed({"u": "real"}, {"u": equation}, {}, [16], time={"end": 1}, **blocks)


def chain(rule, count):
    """The equation a{count}, where each definition applies the rule to the one before."""
    define = {f"a{n + 1}": rule.format(a=f"a{n}") for n in range(count)}
    return scalar(f"a{count}", define={"a0": "u", **define})


def many_fields(count, equation):
    names = [f"u{n}" for n in range(count)]
    equations = {name: equation.format(names[n - 1]) for n, name in enumerate(names)}
    return typed(dict.fromkeys(names, "real"), equations, {}, [16], time={"end": 1})


TOO_LARGE = {
    "more than 4096 characters": scalar("u+" * 2048 + "u"),
    "nested more than 100 deep": scalar("(" * 101 + "u" + ")" * 101),
    "more than 256 keys": scalar("u", parameters={f"p{n}": n for n in range(257)}),
    "definitions are nested too deeply": chain("sin(-(1 + {a}))", 250),
    "more than 100000 operations": chain("+".join(f"sin({{a}}+{n})" for n in range(250)), 66)
    | {"physics": {"model": "equations", "fields": {"u": "complex"}, "equations": {"u": "a66"}}},
    "more than 2000 terms": scalar(
        "u" + "".join(f"*(sin({n}*x) + cos({n}*x))" for n in range(1, 12))
    ),
    "order above 64": chain("lap({a})", 33),
    "products more than 4 deep": chain("u*dx({a})", 8),
    "the limit is 320": chain("sin(u + {a})", 170),
    "more than 64 real components": many_fields(65, "0"),
}


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_each_limit_on_size_is_named(whorl, limit):
    assert limit in refusal(whorl, TOO_LARGE[limit])
