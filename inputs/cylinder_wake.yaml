# A cylinder sheds a vortex street at a Reynolds number of 100.
# The diameter and the speed of the stream are one. A sponge at the end of the box calms the wake
# before it comes round again.
parameters:
  Re: 100

grid:
  points: [384, 256]
  length: [24, 16]
  origin: [-6, -8]

physics:
  model: navier_stokes
  viscosity: 1/Re
  mean_velocity: [1, 0]
  solid:
    where: "x^2 + y^2 < 0.25"
  terms:
    velocity: "3*exp(-((x - 15.5)/1.1)^4) * ([1, 0] - velocity)"

# A cross-flow behind the cylinder breaks the symmetry.
initial:
  vorticity: "4*(1.5 - x)*exp(-2*((x - 1.5)^2 + y^2))"

time: {end: 80}

output:
  statistics:
    columns:
      drag_coefficient: 2*solid_force_x
      lift_coefficient: 2*solid_force_y
  snapshots: {every: 20, fields: [vorticity, solid]}
