grid: {points: [&n 16, *n, 012], length: [1.0d0, 2*pi, "3"], dealias: Two-Thirds}
physics: {model: Navier-Stokes, viscosity: 1/1600}
initial: {from: start.h5, velocity: ["x > 1 && y <= 2 ? sin(z) : 0", "min(x, y)^2", -1]}
time: {dt: 1e-2, end: 1, steps: 7, scheme: rk4}
output:
  directory: out
  statistics: &often {every_steps: 2, at_steps: [1, 3]}
  snapshots: {<<: *often, precision: fixed16, deflate: 4, stride: [1, 2, 3], box: {x: [0, 0.5]}}
  images: {every: 0.5, field: vorticity, plane: {y: 1}, range: [0, 1]}
  checkpoints: {every_wall: 1h30m, keep: 3}
compute: {precision: single, threads: 2, process_grid: [1, 1], tune: no}
job: {walltime: 2-00:00:00}
--set time.end=2
--set output.images={}
