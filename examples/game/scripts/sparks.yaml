description: Sparks drift on the wind, and one that has died starts again from a fly.
inputs:
  position: {type: f32, shape: [SPARKS, 2]}
  velocity: {type: f32, shape: [SPARKS, 2]}
  colour: {type: f32, shape: [SPARKS, 3]}
  life: {type: f32, shape: [SPARKS, 1]}
  fly_position: {type: f32, shape: [FLIES, 2]}
  fly_velocity: {type: f32, shape: [FLIES, 2]}
  fly_colour: {type: f32, shape: [FLIES, 3]}
constants:
  dt: 1 / 60
  lifetime: 4
  gustiness: 0.55
  drag: 1.6
state:
  frame: {type: i32, next: frame + 1}
nodes:
  # Wind that follows the contours of a height map swirls, and never piles sparks up.
  grid: coordinates([72, 128], normalized=true, order=xy)
  height: noise(stack([grid[..., 0] * 6, grid[..., 1] * 3.4, frame * 0.002]), octaves=2, gain=0.4)
  slope: sobel(height)
  wind: sample(stack([slope.dy, -slope.dx]), position * [0.25, 0.444] + 0.5) * gustiness
  drift: velocity + (wind - velocity) * (drag * dt)

  dice: hash(coordinates([SPARKS, 4], i32), frame, axis=-1)
  parent: cast(dice[:, 0] * FLIES, i32)
  heading: gather(fly_velocity, parent, out_of_range=clamp)
  scatter: dice[:, 1:3] - 0.5
  cradle: gather(fly_position, parent, out_of_range=clamp) - heading * dice[:, 3:] * dt
  older: life - dt / lifetime
  dead: older < 0
outputs:
  position: where(dead, cradle + scatter * 0.006, position + drift * dt)
  velocity: where(dead, heading * 0.3 + scatter * 0.13, drift)
  colour: where(dead, gather(fly_colour, parent, out_of_range=clamp), colour)
  life: where(dead, older + 1, older)
# The game keeps its array of structs, and accepts the copying of fields that this costs.
silence: copied_operand
