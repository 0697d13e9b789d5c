neap: 1
x-tensors: &tensors version-1.yaml.a326b1f739864217.safetensors
inputs:
  x: {type: f32, shape: [N, 2]}
params:
  gain: {default: 0.75, type: f32, min: 0.0, max: 4.0, description: 'Louder: or "softer"'}
constants:
  constant: {file: *tensors, key: constant_0, type: f32, shape: [2, 9]}
  constant_2: {file: *tensors, key: constant_1, type: f32, shape: [20]}
state:
  total: {init: [0.0, 0.0], type: f32, next: add_total_}
  count: {init: 0, type: i64, next: add_count_}
  last: {init: 0.0, type: f32, shape: [N, 2], next: x}
nodes:
  sum_x_: sum(x, axes=[0])
  add_total_: total + sum_x_
  add_count_: count + 1
  mul_x__gain_: x * gain
  add____total_: mul_x__gain_ + total
  sub____last_: add____total_ - last
  matmul: matmul(sub____last_, constant)
  relu: relu(matmul)
  slice: slice(relu, ":, 1:8")
  fir_x_: fir(x, constant_2)
  delay_x_: delay(x, feedback=0.5, frames=6)
  biquad_x_: biquad(x, 3000)
  envelope_x_: envelope(x, 0.001, 0.01)
  random_uniform: random_uniform([3], seed=7)
  mul_count_: count * [1, 100]
  cast: cast(mul_count_, u8, saturate=true)
outputs:
  mixed: slice
  filtered: fir_x_
  echo: delay_x_
  low: biquad_x_
  level: envelope_x_
  dither: random_uniform
  runs: cast
