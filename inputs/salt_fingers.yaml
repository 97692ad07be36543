# Warm, salty water sinks in fingers into cold, fresh water.
# It does so although it is the lighter. Heat diffuses faster than salt, so a sinking parcel cools
# while it keeps its salt. The units are the depth and the time that heat takes to diffuse across it.
parameters:
  Ra: 3e6       # of the temperature, which is stable
  ratio: 1.5    # of the density differences that heat and salt make
  Pr: 7

grid:
  points: [192, 192]
  length: 1
  basis: [fourier, sine_cosine]

physics:
  model: navier_stokes
  viscosity: Pr
  scalars:
    T: {diffusivity: 1, buoyancy: [0, Pr*Ra]}
    S: {diffusivity: 0.2, buoyancy: [0, -Pr*Ra/ratio]}

boundaries:
  T: {y: [0, 1]}
  S: {y: [0, 1]}

initial:
  T: y
  S: {noise: 0.001}

time: {end: 0.025}

output:
  statistics: {every_steps: 10}
  images: {every: 0.0025, field: S, range: [0, 1]}
