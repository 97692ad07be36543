# The Taylor-Green vortex at Re 1600, the usual benchmark for high-order flow solvers. The dissipation
# peaks near t = 9, at 0.01286 on a 512^3 grid (van Rees et al. 2011). This grid only just resolves
# that peak, and Whorl warns of it.
grid:
  points: [256, 256, 256]

physics:
  model: navier_stokes
  viscosity: 1/1600

initial:
  velocity: {kind: taylor_green}

time:
  end: 20

output:
  images: {every: 0.5, field: vorticity, plane: {x: 0}}
