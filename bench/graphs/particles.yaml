inputs:
  position: {type: f32, shape: [N, 3]}
  velocity: {type: f32, shape: [N, 3]}
params:
  dt: 0.016
  gravity: [0, -9.81, 0]
  drag: 0.1
  bounce: 0.8
nodes:
  falling: (velocity + gravity * dt) * (1 - drag * dt)
  moved: position + falling * dt
  below: moved[:, 1:2] < 0
  next_position: where(below, moved * [1, -1, 1], moved)
  next_velocity: where(below, falling * stack([1, -bounce, 1]), falling)
outputs: [next_position, next_velocity]
