name: g8264
inputs:
  a: {type: f32, shape: [N, 1, H, W]}
params: {p: 1.5}
outputs: [c, d]
nodes:
  b: scatter_elements(a, cast(a, i32), a, 0, reduction=add, out_of_range=wrap)
  c: scatter_nd(b, [[-1025]], b[:1])
  d: c * reduce_max(c)
