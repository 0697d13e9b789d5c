# neap run examples/effects.yaml -i voice.wav -o wet.wav -p cutoff=1200 -p rate=44100
neap: 1
description: A compressor, a resonant filter and an echo.
inputs:
  dry: {type: f32, shape: [frames, channels]}
params:
  rate: {default: 48000, min: 8000, description: Frames per second. Changing it makes a new plan.}
  threshold: {default: -18, max: 0, description: Decibels above which the compressor acts}
  cutoff: {default: 3000, min: 20, description: Of the filter in Hz}
  resonance: {default: 2, min: 0.1, max: 20}
  echo: {default: 0.25, min: 0.001, max: 1, description: Seconds between repeats}
  feedback: {default: 0.4, min: 0, max: 0.95}
  volume: {default: 0, max: 24, description: In decibels}
nodes:
  clean: biquad(dry, 30, type=highpass, rate=rate)

  # Four to one, by the loudest channel, so that the stereo image stays where it is.
  peak: reduce_max(abs(clean), 1, keepdims=true)
  level: gain_to_db(envelope(peak, attack=0.003, release=0.15, rate=rate))
  even: clean * db_to_gain(min(threshold - level, 0) * 0.75)

  # A param jumps from one block to the next, and smooth turns the jump into a glide.
  swept: biquad(even, smooth(cutoff, like=dry, rate=rate), resonance, rate=rate)
  repeats: fir(delay(swept, echo, feedback, rate=rate), [0.125, 0.25, 0.125])
  loud: (swept + repeats) * smooth(db_to_gain(volume), like=dry, rate=rate)

  dither: random_uniform([frames, channels], -1 / 65536, 1 / 65536)
  wet: tanh(loud) + dither
outputs: [wet]
