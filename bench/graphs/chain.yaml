inputs:
  a: {type: f32, shape: [N]}
  b: {type: f32, shape: [N]}
  c: {type: f32, shape: [N]}
nodes:
  y: clip((a * b + c) * 0.5 - sqrt(abs(a - b)), 0, 1) * c
outputs: [y]
