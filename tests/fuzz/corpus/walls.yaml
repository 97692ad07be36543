parameters: {hot: 2}
grid: {points: [8, 6, 4], length: [2, 1, 1], basis: [fourier, Sine-Cosine, sine_cosine]}
physics: {model: navier_stokes, viscosity: 0.1, scalars: {T: {diffusivity: 1}, S: {diffusivity: 1}}}
boundaries:
  velocity: {y: free_slip, z: [free_slip, free_slip]}
  T: {y: [hot, {gradient: -1/hot}], z: no_flux}
  S: {y: {gradient: 1}, z: [no_flux, {gradient: 3}]}
initial: {T: "hot - y/hot", S: {noise: 0.1}}
time: {dt: 0.01, steps: 2}
--set boundaries.T.y.0=3
