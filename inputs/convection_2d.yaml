# Rayleigh-Benard convection between plates without slip, in 2D.
# The lower plate is hot. Lengths are in units of the depth, and speeds in units of that of free fall.
parameters: {Ra: 2e6, Pr: 1}

grid:
  points: [256, 96]
  length: [2, 1]
  basis: [fourier, chebyshev]

physics:
  model: navier_stokes
  viscosity: sqrt(Pr/Ra)
  scalars:
    T: {diffusivity: 1/sqrt(Pr*Ra), buoyancy: [0, 1]}

boundaries:
  T: {y: [1, 0]}

initial:
  T: {noise: 0.01}    # on top of the straight line between the two boundary values

time: {end: 30}

output:
  statistics: {every: 0.1}
  images: {every: 2, field: T, range: [0, 1]}
