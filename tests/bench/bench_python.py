"""What a call from Python costs: on PyOpenCL arrays beside the C++ call, and on NumPy arrays beside NumPy's own.

It needs a build with the benchmarks and the Python package. PYOPENCL_CTX chooses the device.

    PYTHONPATH=build/python build/venv/bin/python tests/bench/bench_python.py
"""

import argparse
import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import clhone

SAMPLE_SECONDS = 0.1
# Few enough that no driver makes a call wait for room in its queue.
HELD_CALLS = 32

baseline = ctypes.CDLL(str(Path(clhone.__file__).parents[2] / "bench/libpython_baseline.so"))
baseline.start_runtime.argtypes = [ctypes.c_void_p] * 2
baseline.start_runtime.restype = ctypes.c_void_p
baseline.multiply.argtypes = [ctypes.c_void_p] * 5 + [ctypes.c_int] * 2

Calls = Callable[[int], object]


def repeated(function: Callable[..., object], *arguments: object) -> Calls:
    def run(calls: int) -> None:
        for _ in range(calls):
            function(*arguments)

    return run


def host_seconds(run: Calls, queue: cl.CommandQueue) -> float:
    """The queue is held meanwhile, so that a CPU device takes no time from the caller."""
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, [gate])
    run(4)
    start = perf_counter()
    run(HELD_CALLS)
    seconds = perf_counter() - start
    gate.set_status(cl.command_execution_status.COMPLETE)
    queue.finish()
    return seconds / HELD_CALLS


def wall_seconds(run: Calls, queue: cl.CommandQueue) -> float:
    """Of one call among back-to-back calls, until all have finished."""
    calls = 1
    while True:
        start = perf_counter()
        run(calls)
        queue.finish()
        if (seconds := perf_counter() - start) > SAMPLE_SECONDS / 2:
            return seconds / calls
        calls *= 2


def measure(queue: cl.CommandQueue, size: int, rounds: int) -> None:
    a, b, out = np.random.default_rng(1).uniform(-1, 1, (3, size, size)).astype(np.float32)
    a, b, out = a.copy(), b.copy(), out.copy()
    there = [cla.to_device(queue, array) for array in (a, b, out)]
    matmul = clhone.Runtime(device=queue.device.name.removeprefix("pthread-")).matmul
    for product in (matmul(*there).get(), matmul(a, b)):
        np.testing.assert_allclose(product, a.astype(float) @ b, atol=size * 1e-6)

    runtime = baseline.start_runtime(queue.context.int_ptr, queue.device.int_ptr)
    cpp = partial(baseline.multiply, runtime, queue.int_ptr, *(array.data.int_ptr for array in there), size)
    cpp(1)
    python = repeated(matmul, *there)
    lanes = [(host_seconds, cpp), (host_seconds, python), (wall_seconds, cpp), (wall_seconds, python)]
    lanes.append((wall_seconds, repeated(matmul, a, b, out)))
    samples: list[list[float]] = [[] for _ in lanes]
    for _ in range(rounds):
        for lane in np.random.permutation(len(lanes)):
            time, run = lanes[lane]
            samples[lane].append(time(run, queue))
    times = [median(lane) for lane in samples]
    # NumPy's threads go on spinning after a call, so it has its turn last.
    times.append(median(wall_seconds(repeated(np.matmul, a, b, out), queue) for _ in range(rounds)))
    print(f"| gemm:{size}x{size}x{size} |", " | ".join(f"{1e6 * time:.1f}" for time in times), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[4, 1024], help="of square products")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    print(f"{queue.device.name}; median microseconds for a call\n")
    print("| problem | host, C++ | host, PyOpenCL | wall, C++ | wall, PyOpenCL | wall, NumPy arrays | numpy.matmul |")
    print("|---" * 7 + "|")
    for size in arguments.sizes:
        measure(queue, size, arguments.rounds)


if __name__ == "__main__":
    main()
