"""Threads, forks and exits, each in a process of its own."""

import subprocess
from collections.abc import Callable

import pytest

RunPython = Callable[..., subprocess.CompletedProcess[str]]

# Defines `place`, which puts an array where it is to be multiplied, and `fetch`, which brings it back.
PLACES = {
    "numpy": "place = fetch = np.asarray",
    "pyopencl": "import pyopencl as cl, pyopencl.array as cla; context = cl.create_some_context(False); "
    "place = lambda x: cla.to_device(cl.CommandQueue(context), x); fetch = cla.Array.get",
}
in_each_place = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)


@in_each_place
def test_sixteen_threads_on_a_cold_cache_share_one_build(run_python: RunPython, place: str) -> None:
    ended = run_python(
        f"""
        {place}
        from concurrent.futures import ThreadPoolExecutor
        from threading import Barrier
        all_ready = Barrier(16)
        def multiply(i):
            a = place(np.full((4, 4), i, np.float32))
            all_ready.wait()
            return bool((fetch(clhone.matmul(a, a)) == 4 * i * i).all())
        print(sum(ThreadPoolExecutor(16).map(multiply, range(16))))
        """,
        CLHONE_LOG="debug",
    )
    assert (ended.returncode, ended.stdout) == (0, "16\n"), ended.stderr
    assert ended.stderr.count("building with") == 1, ended.stderr


@in_each_place
def test_an_exit_with_calls_under_way_is_clean(run_python: RunPython, place: str) -> None:
    ended = run_python(
        f"""
        {place}
        import threading, time
        a, out = place(np.ones((4, 4), np.float32)), place(np.ones((4, 4), np.float32))
        clhone.matmul(a, a, out)
        def go_on():
            while True:
                clhone.matmul(a, a, out)
        threading.Thread(target=go_on, daemon=True).start()
        time.sleep(0.05)
        kept = clhone.matmul(a, a)
        """
    )
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_forked_child_gets_an_error_rather_than_a_hang(run_python: RunPython) -> None:
    ended = run_python(
        """
        import os
        a = np.ones((4, 4), np.float32)
        clhone.matmul(a, a)
        if os.fork() == 0:
            for multiply in (clhone.matmul, clhone.Runtime().matmul):
                try:
                    multiply(a, a)
                except clhone.Error as error:
                    print(error)
        else:
            print(os.wait()[1], clhone.matmul(a, a)[0, 0])
        """
    )
    assert ended.stdout.count("forked child") == 2 and ended.stdout.endswith("0 4.0\n"), ended


def test_a_fork_is_refused_once_pyopencl_has_started_a_driver_and_not_before(run_python: RunPython) -> None:
    ended = run_python(
        f"""
        import os, signal, pyopencl
        def in_child(a):
            if os.fork() == 0:
                signal.alarm(100)
                try:
                    print(clhone.matmul(a, a).shape, flush=True)
                except clhone.Error as error:
                    print(error, flush=True)
                os._exit(0)
            os.wait()
        a = np.ones((4, 4), np.float32)
        in_child(a)
        {PLACES["pyopencl"]}
        there = place(a)
        in_child(a)
        fetch(clhone.matmul(there, there))
        in_child(there)
        """
    )
    assert ended.stdout.startswith("(4, 4)\n") and ended.stdout.count("forked child") == 2, ended


def test_an_import_needs_neither_pyopencl_nor_a_device(run_python: RunPython) -> None:
    ended = run_python(
        """
        import sys
        print("pyopencl" in sys.modules)
        clhone.Runtime(device="no such thing").matmul([1.0], [1.0])
        """
    )
    assert ended.stdout == "False\n"
    assert "clhone.Error" in ended.stderr and "no such thing" in ended.stderr
