description: A sample of every primitive that runs on a GPU.
inputs:
  image: {type: u8, shape: [9, 40, 3]}
  a: {type: f32, shape: [36, 300]}
  planes: {type: f32, shape: [1, 4, 9, 9]}
  filters: {type: f32, shape: [8, 4, 3, 3]}
  bytes: {type: i8, shape: [4, 4, 3, 3]}
  steps: {type: f32, shape: [3, 2, 4]}
  w: {type: f32, shape: [1, 12, 4]}
nodes:
  floats: cast(cast(a, f16) * 3, f64) / 7 + tanh(a)
  integers: cast(bytes, i64) // 3 + cast(bytes, i32) % 7
  gathered: gather(a, cast(bytes, i32) % 36)
  sums: sum(a, 0)
  rows: softmax(a)
  blurred: gaussian_blur(a, 1)
  scanned: cum_sum(a, 1)
  counted: histogram(image)
  best: top_k(a, 4)
  pooled: max_pool(planes, [2, 2])
  product: relu(matmul(a, transpose(a)))
  convolved: conv(planes, filters)
  byte_product: matmul_integer(bytes, bytes)
  byte_convolved: conv_integer(bytes, bytes)
  cell: gru(steps, w, w)
  resized: resize_image(image, [5, 11], cubic)
  spread: conv_transpose(planes, transpose(filters, [1, 0, 2, 3]), strides=[2, 2])
  averaged: average_pool(planes, [3, 3], pads=[1, 1, 1, 1], count_include_pad=true)
  indices: best.indices
  places: pooled.indices
  greatest: pooled.y
  hidden: cell.y
outputs: [floats, integers, gathered, sums, rows, blurred, scanned, counted, indices, greatest, product,
          convolved, byte_product, byte_convolved, hidden, resized, spread, averaged, places]
