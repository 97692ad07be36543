# Streaks grow and break down in turn between two sliding walls.
# This is the small cell of Hamilton, Kim and Waleffe (1995). Lengths are in units of half the gap,
# and speeds in units of that of a wall.
parameters: {Re: 400}

grid:
  points: [32, 32, 48]
  length: [1.75*pi, 1.2*pi, 2]
  origin: [0, 0, -1]
  basis: [fourier, fourier, chebyshev]

physics:
  model: navier_stokes
  viscosity: 1/Re

boundaries:
  velocity: {z: [{velocity: [-1, 0, 0]}, {velocity: [1, 0, 0]}]}

initial:
  velocity: {noise: 0.3}    # on top of the laminar profile

time: {end: 300}

output:
  statistics: {every: 1}
