#!/usr/bin/env python3
"""The least time that an RK4 step at 256^3 could take here, beside the time that it does take."""

from harness import build_program, print_table, report_of, time_steps

POINTS, MODES, BLOCKS = 256, 171, 11  # along an axis; a block is 8 of the 86 x modes
PACK_BYTES = 128
STAGES, INPUTS, PRODUCTS = 4, 3, 5
# Two passes of 16 butterflies, each of 152 operations; in one pass, 15 twiddles of 4 more.
LINE_OPERATIONS = 16 * (2 * 152 + 15 * 4)
# For each block, four transposes of 24 shuffles and 8 sums.
TURN_OPERATIONS = BLOCKS * 4 * (24 + 8)


def main() -> None:
    limits = report_of(build_program("machine_limits"))
    row_lines = POINTS * POINTS // 16
    lines = BLOCKS * MODES + BLOCKS * POINTS + row_lines
    operations = (
        STAGES * (INPUTS + PRODUCTS) * (lines * LINE_OPERATIONS + row_lines * TURN_OPERATIONS)
    )

    resting = BLOCKS * MODES * POINTS * PACK_BYTES
    state = 3 * BLOCKS * MODES * MODES * PACK_BYTES
    # The plane sweep replaces all the resting fields, and the column sweep the inputs. Each stage
    # reads one copy of the state and replaces the other.
    updated = STAGES * ((PRODUCTS + INPUTS) * resting + state)
    read = STAGES * ((PRODUCTS - INPUTS) * resting + state)
    arithmetic = operations / limits["vector_operations"]
    memory = updated / limits["updated_bytes"] + read / limits["read_bytes"]

    step = min(time_steps([], POINTS, 4, [])["seconds_per_step"] for _ in range(5))
    print_table(
        ["", "A step needs", "Both cores do, each second", "Seconds"],
        [
            [
                "transforms",
                f"{operations:.2e} vector operations",
                f"{limits['vector_operations']:.2e}",
                f"{arithmetic:.2f}",
            ],
            [
                "memory",
                f"{updated / 1e9:.1f} GB replaced and {read / 1e9:.1f} GB read",
                f"{limits['updated_bytes'] / 1e9:.1f} GB or {limits['read_bytes'] / 1e9:.1f} GB",
                f"{memory:.2f}",
            ],
            ["the step as measured", "", "", f"{step:.2f}"],
        ],
    )


if __name__ == "__main__":
    main()
