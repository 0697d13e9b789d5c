"""Times contenders turn about, so that they all meet the same machine."""
import statistics
import time
from collections.abc import Callable, Mapping

Timer = Callable[[int], float]
"""Does its work that many times, and returns the seconds that this took."""

TURN_SECONDS = 0.03


def timed(repeat: Callable[[int], object]) -> Timer:
    def timer(count: int) -> float:
        start = time.perf_counter()
        repeat(count)
        return time.perf_counter() - start

    return timer


def looped(once: Callable[[], object]) -> Timer:
    return timed(lambda count: [once() for _ in range(count)])


def repeats_per_turn(timer: Timer) -> int:
    timer(1)
    count = 1
    while (seconds := timer(count)) < TURN_SECONDS / 4:
        count *= 4
    return max(1, round(count * TURN_SECONDS / seconds))


def wait_until_idle() -> None:
    """A peer's workers spin for a while after its turn, and would take a core from the next."""
    for _ in range(500):
        start = time.process_time()
        time.sleep(0.005)
        if time.process_time() - start < 0.001:
            return


def medians(timers: Mapping[str, Timer], rounds: int) -> dict[str, float]:
    """The median seconds per run of each. A turn is first run untimed, which warms the caches and
    gives the system time to move a woken thread to a core of its own."""
    counts = {name: repeats_per_turn(timer) for name, timer in timers.items()}
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            wait_until_idle()
            timer(counts[name])
            samples[name].append(timer(counts[name]) / counts[name])
    return {name: statistics.median(times) for name, times in samples.items()}


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"
