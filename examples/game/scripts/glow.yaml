description: Turns the light of the sparks into a picture, with trails and a glow.
inputs:
  light: {type: f32, shape: [H, W, 3]}
constants:
  persistence: 0.9
  exposure: 0.24
  night: [0.001, 0.0015, 0.005]
state:
  before: {shape: [540, 960, 3], next: trails}
nodes:
  # Trails end at 0, since numbers that fade for ever become denormal, and slow.
  trails: max(before * persistence - 0.0001, 0) + light
  small: resize_image(trails, [H // 4, W // 4], box)
  glow: resize_image(gaussian_blur(small, 1.5) * 0.25 + gaussian_blur(small, 8) * 0.12, [H, W])
  scene: (trails + glow) * exposure
  # What is very bright turns white.
  hot: scene + mean(scene, -1, true) * 0.06 + night
outputs:
  screen: from_float(linear_to_srgb(1 - exp(-hot)))
