# neap run examples/unsharp.yaml -i photo.png -o sharp.png -p amount=1.5
neap: 1
description: Sharpens an RGB photo with an unsharp mask.
inputs:
  image: {type: u8, shape: [H, W, 3]}
params:
  amount: 1.5
nodes:
  x: cast(image, f32)       # a node is an expression...
  soft:                     # ...or a mapping
    op: gaussian_blur
    inputs: [x]
    sigma: 2
  sharp: cast(x + (x - soft) * amount, u8, rounding=nearest)
outputs: [sharp]
