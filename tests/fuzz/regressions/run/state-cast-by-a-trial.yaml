name: g97598
inputs:
  a: {type: f64, shape: [N, H, W]}
state:
  s: {next: a, type: f64, shape: [N, H, W]}
params: {p: 1.5}
outputs: [c]
nodes:
  b: where(a ~= s, a, 0)
  c: softmax(b)
