# Spinodal decomposition in a closed box.
# This is PFHub's benchmark 1b (Jokisaari et al. 2017).
# Nothing passes through the walls, so the mean of c is conserved, and the free energy decreases.
parameters: {mobility: 5, kappa: 2, side: 200}

define:
  # The field is the departure from the even mixture. The linear terms are then close to the true
  # ones, and the steps are eight times as long.
  c: "0.5 + u"
  bulk_energy: "5*(c - 0.3)^2*(0.7 - c)^2"
  chemical_potential: "10*(c - 0.3)*(0.7 - c)*(1 - 2*c) - kappa*lap(c)"

grid: {points: [192, 192], length: side, basis: sine_cosine}

physics:
  model: equations
  fields: {u: real}
  equations:
    u: "mobility*lap(chemical_potential)"

boundaries:
  u: {x: no_flux, y: no_flux}

initial:
  u: "0.01*(cos(0.105*x)*cos(0.11*y) + (cos(0.13*x)*cos(0.087*y))^2
      + cos(0.025*x - 0.15*y)*cos(0.07*x - 0.02*y))"

time: {end: 100}

output:
  statistics:
    every: 1
    columns: {free_energy: "side^2*mean(bulk_energy + kappa/2*abs(grad(c))^2)"}
  images: {every: 10, field: c, range: [0.3, 0.7]}
