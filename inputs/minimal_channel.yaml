# Turbulence in a small channel, at a friction Reynolds number near 180.
# The box is little larger than the smallest that sustains it (Jimenez and Moin 1991). Lengths are in
# units of half the height, and speeds in units of the bulk velocity.
parameters: {Re: 2800}

grid:
  points: [64, 48, 80]
  length: [pi, pi/2, 2]
  origin: [0, 0, -1]
  basis: [fourier, fourier, chebyshev]

physics:
  model: navier_stokes
  viscosity: 1/Re
  mean_velocity: [1, 0, 0]

initial:
  velocity:
    formula: [9/8*(1 - z^8), 0, 0]    # blunt, as the turbulent profile is
    noise: {rms: 0.12, band: [0, 6]}

time: {end: 60}

output:
  statistics: {every: 0.5}
  profiles: {every: 0.5}    # for whorl-post wall-units
