"""Typesets the names of columns, fields and deck keys in Matplotlib's mathtext.

A "symbol" is mathematics without the enclosing dollar signs, and a "label" is ready to be drawn.
A name that is not recognised stays text.
"""

import re

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "varepsilon vartheta varphi"
)
_NUMBERS = "Re Rm Pr Pm Ra Ro Fr Sc Pe St Ri Nu Ma Ek Ha Da Le We Gr Ta"  # dimensionless
_LETTERS = {
    **{name: f"\\{name}" for name in _GREEK.split()},
    **{name: rf"\mathit{{{name}}}" for name in _NUMBERS.split()},
}
_VECTORS = {"velocity": "u", "vorticity": r"\omega", "magnetic": "b", "current": "j"}
_SYMBOLS = {
    **_VECTORS,
    "position": "X",
    "unwrapped_position": "X",
    "pressure": "p",
    "dissipation": r"\varepsilon",
    "q_criterion": "Q",
    "vorticity_magnitude": r"|\omega|",
    "slope": r"\partial u/\partial x",
    "longitudinal_gradient": r"\partial u/\partial x",
    "transverse_gradient": r"\partial u/\partial y",
    "normal_stress": r"\sigma_{ii}",
    "shear_stress": r"\sigma_{ij}",
    **{f"reynolds_stress_{i}{j}": rf"\langle u_{i}'u_{j}'\rangle" for i in "xyz" for j in "xyz"},
}
_COLUMNS = {
    "time": "$t$",
    "dt": r"time step $\Delta t$",
    "cfl": "CFL number",
    "iterations": "iterations",
    "energy": "energy $E$",
    "enstrophy": "enstrophy $Z$",
    "helicity": "helicity $H$",
    "dissipation": r"dissipation $\varepsilon$",
    "injection": "injection $P$",
    "budget_residual": "budget residual",
    "divergence": r"rms of $\nabla\cdot\mathbf{u}$",
    "taylor_scale": r"Taylor scale $\lambda$",
    "r_lambda": r"$\mathit{Re}_\lambda$",
    "integral_scale": "integral scale $L$",
    "kolmogorov_scale": r"Kolmogorov scale $\eta$",
    "kmax_eta": r"$k_\mathrm{max}\eta$",
    "drag_loss": r"drag loss $\varepsilon_\alpha$",
    "pressure_work": "pressure work",
    "buoyancy_work": "buoyancy work",
    "wall_work": "work of the walls",
    "friction_reynolds": r"$\mathit{Re}_\tau$",
    **{
        f"wall_stress_{infix}{side}": rf"stress $\tau_{axis}$, {side} wall"
        for axis, infix in (("x", ""), ("y", "y_"))
        for side in ("lower", "upper")
    },
    "solid_work": "work of the solid",
    "solid_dissipation": "dissipation in the solid",
    "penalty_time": "penalty time",
    "porosity": "porosity",
    "permeability": "permeability $K$",
    **{f"solid_force_{axis}": f"force on the solid $F_{axis}$" for axis in "xyz"},
    "terms_work": "work of added terms",
    "potential_energy": r"potential energy $E_\mathrm{p}$",
    "kinetic_energy": r"kinetic energy $E_\mathrm{k}$",
    "free_energy": "free energy $F$",
    "total_energy": r"total energy $E_\mathrm{tot}$",
    "subgrid_dissipation": r"subgrid dissipation $\varepsilon_\mathrm{sgs}$",
    "smagorinsky_constant": "Smagorinsky constant $C_s$",
    "skewness": r"skewness of $\partial u/\partial x$",
    "flatness": r"flatness of $\partial u/\partial x$",
    "peak_vorticity": r"$\mathrm{max}\,|\omega|$",
    "steepest_slope": r"$\mathrm{min}\,\partial u/\partial x$",
    "magnetic_energy": "magnetic energy $E_b$",
    "magnetic_dissipation": r"magnetic dissipation $\varepsilon_b$",
    "cross_helicity": r"cross helicity $H_\mathrm{c}$",
    "magnetic_helicity": r"magnetic helicity $H_\mathrm{m}$",
    "potential_squared": r"$\langle a^2\rangle$",
    **{f"mean_velocity_{axis}": rf"$\langle u_{axis}\rangle$" for axis in "xyz"},
    **{f"pressure_gradient_{axis}": rf"pressure gradient $\Gamma_{axis}$" for axis in "xyz"},
}
# The ending of a field's column, and its label if the field has a symbol, and if it has none.
_OF_FIELDS = {
    "mean_square": (r"$\langle|@|^2\rangle$", "mean square of @"),
    "mean": (r"$\langle @\rangle$", "mean of @"),
    "variance": ("variance of $@$", "variance of @"),
    "dissipation": (r"dissipation $\chi_{@}$", r"dissipation $\chi$ of @"),
    **{
        f"gradient_{side}": (f"gradient of $@$, {side} wall", f"gradient of @, {side} wall")
        for side in ("lower", "upper")
    },
    **{
        f"nusselt_{kind}": (
            rf"$\mathit{{Nu}}$ of $@$, {source}",
            rf"$\mathit{{Nu}}$ of @, {source}",
        )
        for kind, source in (
            ("lower", "lower wall"),
            ("upper", "upper wall"),
            ("flux", "from the flux"),
            ("thermal", r"from $\chi$"),
            ("viscous", r"from $\varepsilon$"),
        )
    },
    "from_solid": ("$@$ from the solid", "@ from the solid"),
    "effective_diffusivity": (r"$\kappa_\mathrm{eff}$ of $@$", r"$\kappa_\mathrm{eff}$ of @"),
    **{
        f"mean_{axis}": (rf"$\langle @\rangle_{axis}$", f"mean of @ along ${axis}$")
        for axis in "xyz"
    },
    **{
        f"flux_{axis}": (rf"$\langle u_{axis}\,{{@}}'\rangle$", f"flux of @ along ${axis}$")
        for axis in "xyz"
    },
}
_KEYS = {
    "time": "t",
    "time.dt": r"\Delta t",
    "time.cfl": r"\mathrm{CFL}",
    "time.end": r"t_\mathrm{end}",
    "grid.points": "N",
    "grid.length": "L",
    "physics.viscosity": r"\nu",
    "physics.hyperviscosity.coefficient": r"\nu_h",
    "physics.drag.coefficient": r"\alpha",
    "physics.rotation": r"\Omega",
    "physics.forcing.power": "P",
    "physics.magnetic.diffusivity": r"\eta_m",
    "physics.magnetic.mean_field": "B_0",
    "physics.les.constant": "C_s",
    "physics.density": r"\rho",
    "physics.p_speed": "c_p",
    "physics.s_speed": "c_s",
}


def literal(text: object) -> str:
    """Escape text, since Matplotlib takes $ for mathematics and hides labels starting with _."""
    escaped = str(text).encode(errors="replace").decode().replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def joined(*words: str) -> str:
    return ", ".join(word for word in words if word)


def typeset_number(text: str) -> str:
    """Turn a number such as 2.5e-05 into a symbol with a power of ten."""
    mantissa, _, exponent = text.partition("e")
    if not exponent:
        return text
    factor = {"1": "", "-1": "-"}.get(mantissa, rf"{mantissa}\times")
    return f"{factor}10^{{{int(exponent)}}}"


def number(value: float, digits: int = 4) -> str:
    is_plain = 10**digits <= abs(value) < 1e5
    return f"{value:.0f}" if is_plain else typeset_number(f"{value:.{digits}g}")


def when(first: float, last: float | None = None) -> str:
    """The label of an instant, or of a mean over time."""
    if last is None or first == last:
        return f"$t = {number(first)}$"
    return rf"mean over ${number(first)} \leq t \leq {number(last)}$"


def _letter(name: str) -> str | None:
    return name if re.fullmatch("[A-Za-z]", name) else _LETTERS.get(name)


def _with_subscript(base: str, subscript: str) -> str:
    if found := re.fullmatch(r"(.+)_\{(\w+)\}", base):
        return f"{found[1]}_{{{found[2]},{subscript}}}"
    return f"{{{base}}}_{{{subscript}}}" if "_" in base else f"{base}_{{{subscript}}}"


def own_symbol(name: str) -> str | None:
    """The symbol for a user's name, if it is a letter or a Greek name with short subscripts."""
    if letter := _letter(name):
        return letter
    found = re.fullmatch("(.+?)_?([0-9]+)", name) or re.fullmatch("(.+)_([A-Za-z]+)", name)
    if found and (base := own_symbol(found[1])):
        is_index = re.fullmatch("[0-9]+|[xyzt]{2,3}", found[2])
        if subscript := found[2] if is_index else _letter(found[2]):
            return _with_subscript(base, subscript)
    return None


def field_symbol(name: str) -> str | None:
    """The symbol for a field, for a component or part of one, or for `|NAME|` or `arg NAME`."""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    for pattern, form in (
        (r"\|(.+)\|", "|@|"),
        ("arg (.+)", r"\mathrm{arg}\,@"),
        ("(.+)_real", r"\mathrm{Re}\,@"),
        ("(.+)_imag", r"\mathrm{Im}\,@"),
    ):
        if (found := re.fullmatch(pattern, name)) and (inner := field_symbol(found[1])):
            return form.replace("@", inner)
    if found := re.fullmatch("(.+)_([xyz])", name):
        if found[1] == "normal_stress":
            return rf"\sigma_{{{found[2] * 2}}}"
        if found[1] == "shear_stress":
            return rf"\sigma_{{{dict(x='xy', y='xz', z='yz')[found[2]]}}}"
        if base := field_symbol(found[1]):
            return _with_subscript(base, found[2])
    return own_symbol(name)


def field_label(name: object) -> str:
    name = str(name)
    if symbol := field_symbol(name):
        return f"${symbol}$"
    if found := re.fullmatch("(.+)_([xyz])", name):
        return f"{literal(found[1])}$_{found[2]}$"
    if found := re.fullmatch("(.+)_(real|imag)", name):
        return f"{'Re' if found[2] == 'real' else 'Im'} {literal(found[1])}"
    return literal(name)


def particle_label(name: str) -> str:
    """A particle's own velocity is v, since u is the fluid's."""
    name = re.sub("^velocity(?=(_[xyz])?$)", "v", name)
    return field_label(re.sub("^fluid_velocity(?=(_[xyz])?$)", "velocity", name))


def column_label(name: str, is_own: bool = False) -> str:
    """`is_own` says that the deck defines the column, so that its name implies no meaning."""
    if not is_own:
        if name in _COLUMNS:
            return _COLUMNS[name]
        for ending, (with_symbol, with_text) in _OF_FIELDS.items():
            if (field := name.removesuffix(f"_{ending}")) != name:
                symbol = field_symbol(field)
                if symbol and ending[:-1] == "mean_":
                    return rf"$\langle {_with_subscript(symbol, ending[-1])}\rangle$"
                form, part = (with_symbol, symbol) if symbol else (with_text, field_label(field))
                return form.replace("@", part)
    symbol = own_symbol(name)
    return f"${symbol}$" if symbol else literal(name)


def key_label(key: str) -> str:
    """The label of a deck key. One without a symbol is given in full."""
    symbol = _KEYS.get(key)
    if key.startswith("parameters."):
        key = key.removeprefix("parameters.")
        symbol = own_symbol(key)
    elif found := re.fullmatch(r"physics\.scalars\.(\w+)\.diffusivity", key, re.ASCII):
        scalar = field_symbol(found[1]) or r"\mathrm{" + found[1].replace("_", r"\_") + "}"
        symbol = rf"\kappa_{{{scalar}}}"
    return f"${symbol}$" if symbol else literal(key)
