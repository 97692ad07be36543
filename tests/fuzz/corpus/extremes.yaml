grid: {points: [67108864, 1], length: [1e-300, 1e300]}
physics: {model: diffusion, scalars: {a: &a {diffusivity: 1e308}, mode_numbers: *a}}
initial: {a: "1e308 * x"}
time: {dt: 1e-300, end: 1e300, steps: 2^53}
output:
  snapshots: {every: 1e-320, stride: 2^53, box: {y: [0, 1e300]}, fields: a}
  images: {at_steps: 2^53}
  checkpoints: {keep: 2^53, every_wall: 99999999999d}
