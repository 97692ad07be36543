#!/usr/bin/env python3
"""Repeat the measurements of docs/reference/performance.md, and redraw its plot in docs/images.

This takes about 15 minutes on two cores. Build first with `./bootstrap test`, and then run this
script with build/venv/bin/python on an idle machine.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from harness import BUILD, IMAGES

# The commands behind each section of the page.
COMMANDS = {
    "rivals": ["rivals.py --python {python} --dedalus-python {dedalus_python}"],
    "race": ["race.py 128 192 256 384 --rounds 2 --plot {images}/performance.png"],
    "floor": ["floor.py"],
    "scaling": ["scaling.py --rounds 2", "steps.py 256 --steps 3 --rounds 2"],
    "sizes": ["sizes.py", "long_line.py"],
    "memory": ["memory.py --largest"],
    "control": ["error_control.py 96 128 --rounds 2"],
    "solution": ["time_to_solution.py --rounds 2"],
    "schemes": ["schemes.py 192 --steps 3 --rounds 2"],
    "models": ["models.py --rounds 2"],
    "walls": ["walls.py"],
    "typed": ["typed_equations.py"],
    "python": ["python_module.py"],
    "sweep": ["sweep.py --mpirun"],
    "in_situ": ["in_situ.py 128 --rounds 4 --steps 12"],
    "transforms": ["transforms.py 128 256"],
    "link": ["slow_link.py 256 --rounds 2 --steps 3"],
    "hosts": ["several_hosts.py"],
    "outputs": ["many_outputs.py --rounds 2"],
    "checkpoints": ["checkpoints.py 256 --rounds 3"],
    "projection": ["projection.py 1024 --core-seconds 0.55 --pencil-factor 1.3"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=COMMANDS, default=list(COMMANDS), help="the sections to run"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("output/performance"), help="the folder for the tables"
    )
    parser.add_argument(
        "--python", default=sys.executable, help="the interpreter that has fluidsim and Exponax"
    )
    parser.add_argument(
        "--dedalus-python", default=sys.executable, help="the interpreter that has Dedalus"
    )
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    paths = {"images": IMAGES, "python": args.python, "dedalus_python": args.dedalus_python}
    failed = []
    for section in args.only:
        text = ""
        for command in COMMANDS[section]:
            script, *words = (word.format(**paths) for word in shlex.split(command))
            done = subprocess.run(
                [sys.executable, Path(__file__).with_name(script), *words],
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": str(BUILD / "python")},
                text=True,
                check=False,
            )
            text += f"## {' '.join([script, *words])}\n\n{done.stdout}\n"
            if done.returncode != 0:
                failed.append(script)
        print(text, flush=True)
        (args.output / f"{section}.md").write_text(text)
    if failed:
        sys.exit(f"These scripts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
