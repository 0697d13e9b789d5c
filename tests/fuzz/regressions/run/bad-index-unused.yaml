name: g72380
inputs:
  a: {type: f64, shape: [H]}
params: {p: 1.5}
outputs: [d]
nodes:
  b: gather_nd(a, [[2305843009213693953], [16]])
  c: gelu(b)
  d: gather(b, indices=[])
