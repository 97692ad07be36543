# A population invades a line. Each front tends to the speed 2 sqrt(diffusivity * growth rate) = 2,
# so u_mean comes to grow by 4 / 200 in unit time.
grid:
  points: [1024]
  length: 200

physics:
  model: diffusion
  scalars:
    # An empty line is unstable, so rounding errors ahead of the front must not count as settlers.
    u: {diffusivity: 1, reaction: "u > 1e-8 ? u*(1 - u) : 0"}

initial:
  u: "exp(-(x - 100)^2)"

time: {end: 40}

output:
  snapshots: {every: 5}
