inputs:
  image: {type: u8, shape: [H, W, 3]}
params:
  scale: [1.3, 1.1, 0.9]
nodes:
  exposed: to_float(image) * scale
  mapped: exposed / (1 + unsqueeze(luminance(exposed), -1))
  y: from_float(sqrt(mapped), u8)
outputs: [y]
