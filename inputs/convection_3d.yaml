# Rayleigh-Benard convection between plates without slip, in 3D.
# The lower plate is hot. Lengths are in units of the depth, and speeds in units of that of free fall.
parameters: {Ra: 1e5, Pr: 0.7}

grid:
  points: [96, 96, 32]
  length: [4, 4, 1]
  basis: [fourier, fourier, chebyshev]

physics:
  model: navier_stokes
  viscosity: sqrt(Pr/Ra)
  scalars:
    T: {diffusivity: 1/sqrt(Pr*Ra), buoyancy: [0, 0, 1]}

boundaries:
  T: {z: [1, 0]}

initial:
  T: {noise: 0.01}    # on top of the straight line between the two boundary values

time: {end: 40}

output:
  statistics: {every: 0.1}
