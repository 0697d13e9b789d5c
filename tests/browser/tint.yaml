description: Warms a photo and gives it a glow, with two slips for the advisories to find.
inputs:
  image: {type: u8, shape: [H, W, 3]}
params:
  warmth: {default: [1.1, 1, 0.9], type: f64}
nodes:
  lifted: image + 1
  x: to_float(lifted)
  glow: gaussian_blur(max(x - 0.6, 0), 4)
  warm: (x + glow) * warmth
  exposure: 0.45 / mean(luminance(x))
  tinted: from_float(warm * exposure, u8)
outputs: [tinted, glow]
