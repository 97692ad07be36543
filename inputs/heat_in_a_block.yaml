# Heat conduction in a block with one hot side and three cold ones.
# In the steady state the centre has a quarter of the hot side's temperature, and so has the block
# on average.
grid:
  points: [96, 96]
  length: 1
  basis: sine_cosine

physics:
  model: diffusion
  scalars:
    T: {diffusivity: 1}

boundaries:
  T: {x: [1, 0], y: 0}    # a value, no_flux or {gradient: g}; a list gives the two walls in turn

initial: {T: 0}

time: {end: 0.5, max_dt: 0.01}

output:
  images: {every: 0.05, field: T, range: [0, 1]}
