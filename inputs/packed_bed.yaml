# A slow flow through a bed of spheres gives the bed's permeability.
# It is in the last row of the statistics. The spheres form a body-centred cubic lattice. To use a
# segmented image instead, write
# where: {file: rock.h5, labels: {0: 0, 255: 1}}.
parameters:
  radius: 0.4

define:
  sphere_at_centre: "x^2 + y^2 + z^2 < radius^2"
  spheres_at_corners: "(abs(x) - 0.5)^2 + (abs(y) - 0.5)^2 + (abs(z) - 0.5)^2 < radius^2"

grid:
  points: [96, 96, 96]
  length: 1
  origin: -0.5

physics:
  model: navier_stokes
  viscosity: 1
  mean_velocity: [1, 0, 0]
  solid:
    where: "sphere_at_centre || spheres_at_corners"

initial: {}

time: {end: 0.012}

output:
  snapshots: {every: 0.012, fields: [velocity, pressure, solid]}
