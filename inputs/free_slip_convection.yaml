# Rayleigh-Benard convection between free-slip walls.
# The walls are hot below and cold above. Lengths are in units of the depth, and times in units of
# the time that heat takes to diffuse across it.
# The Nusselt number is 1 + T_flux_y, and on average also -T_gradient_lower and -T_gradient_upper.
parameters: {Ra: 3e5, Pr: 1}

grid:
  points: [192, 96]
  length: [2, 1]
  basis: [fourier, sine_cosine]

physics:
  model: navier_stokes
  viscosity: Pr
  scalars:
    T: {diffusivity: 1, buoyancy: [0, Pr*Ra]}

boundaries:
  T: {y: [1, 0]}

initial:
  T: {noise: 0.01}    # on top of the straight line between the two boundary values

time: {end: 0.06}

output:
  statistics: {every_steps: 10}
  images: {every: 0.005, field: T, range: [0, 1]}
