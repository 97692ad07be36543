# A random field with a k^4 range builds a cascade within a turnover or two, and then decays.
grid:
  points: [128, 128, 128]
  dealias: spherical

physics:
  model: navier_stokes
  viscosity: 0.004

initial:
  velocity: {kind: random, spectrum: batchelor, peak: 4, energy: 0.5}

time:
  end: 10

output:
  statistics: {every_steps: 5, extra: [skewness, peak_vorticity]}
  spectra: {every: 0.5}
  images: {every: 1, field: vorticity_magnitude}
