inputs:
  image: {type: u8, shape: [H, W, 3]}
nodes:
  slope: sobel(gaussian_blur(luminance(cast(image, f32)), 1))
  y: cast(sqrt(slope.dx ^ 2 + slope.dy ^ 2), u8, rounding=nearest)
outputs: [y]
