"""`tune`, `lookup`, the command and the stubs."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pyopencl as cl
import pyopencl.array as cla
import pytest

import clhone

PROBLEM = "gemm:4x4x5"


def command(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "clhone", *arguments], capture_output=True, text=True)


def test_a_tune_reports_progress_and_its_winner_is_used_at_once(tmp_path: Path) -> None:
    database = tmp_path / "my tuning; é.db"
    runtime = clhone.Runtime(database=database, max_launch=0.5)
    assert runtime.lookup(PROBLEM).match == "default"
    reports: list[clhone.Progress] = []
    (tuned,) = runtime.tune(PROBLEM, trials=2, budget=100, seed=1, progress=reports.append)
    assert (tuned.problem, tuned.trials) == (PROBLEM, 2)
    assert {(report.problem, report.problem_count) for report in reports} == {(PROBLEM, 1)}

    choice = runtime.lookup(PROBLEM)
    assert (choice.match, choice.stale, choice.seconds) == ("exact", False, tuned.seconds)
    assert tuned.config == {"variant": choice.variant} | {name: int(text) for name, text in choice.parameters.items()}
    printed = json.loads(command("query", PROBLEM, "--json", "--db", database).stdout)
    assert choice.build_options == printed["build_options"]
    assert [(step.kernel, list(step.global_size)) for step in choice.steps] == [
        (step["kernel"], step["global_size"]) for step in printed["steps"]
    ]
    assert clhone.lookup(PROBLEM).match == "default"


def test_an_interrupted_tune_keeps_its_best(tmp_path: Path) -> None:
    def interrupt(progress: clhone.Progress) -> None:
        if progress.best_seconds is not None:
            raise KeyboardInterrupt

    runtime = clhone.Runtime(database=tmp_path / "tuning.db")
    with pytest.raises(KeyboardInterrupt):
        runtime.tune("gemm:100x100x100", budget="1h", progress=interrupt)
    assert runtime.lookup("gemm:100x100x100").match == "exact"


def test_the_status_line_goes_to_stderr(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    clhone.Runtime(database=tmp_path / "tuning.db").tune(PROBLEM, trials=1, progress=True)
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.startswith(f"\r{PROBLEM} (1 of 1) | ") and printed.err.endswith("\n")


@pytest.mark.parametrize(("problem", "cause"), [("gemx:4x4x4", "gemm"), ("--help", "--help"), ("gemm:4x4", "4x4")])
def test_a_bad_problem_is_an_error_that_names_it(problem: str, cause: str) -> None:
    with pytest.raises(clhone.Error, match=cause):
        clhone.tune(problem)
    with pytest.raises(clhone.Error, match=cause):
        clhone.lookup(problem)


def test_a_list_of_problems_is_an_error_that_shows_the_way() -> None:
    with pytest.raises(TypeError, match=r"tune\(\*problems\)"):
        clhone.tune([PROBLEM])


def test_the_command_is_that_of_the_package() -> None:
    assert command("--version").stdout == f"clhone {clhone.__version__}\n"
    assert command("no-such-command").returncode == 2


def test_the_stub_describes_the_extension() -> None:
    stub = Path(clhone.__file__).with_name("_core.pyi")
    declared = ast.parse(stub.read_text()).body
    runtimes = next(node for node in declared if isinstance(node, ast.ClassDef) and node.name == "Runtimes")
    for nodes, actual in ((declared, clhone._core), (runtimes.body, clhone._core.Runtimes)):
        named = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        public = {name for name in dir(actual) if not name.startswith("_") and callable(getattr(actual, name))}
        assert public == named.keys() - {"__init__"}
        for name, node in named.items():
            if isinstance(node, ast.FunctionDef):
                signature = ast.parse(getattr(actual, name).__nb_signature__[0][0].replace("\\", "") + ": ...").body[0]
                assert len(signature.args.posonlyargs + signature.args.args) == len(
                    node.args.posonlyargs + node.args.args
                )


def test_a_lookup_gives_what_it_takes_to_launch_a_kernel_of_ones_own(tmp_path: Path) -> None:
    source = "kernel void fill(global int* out) { out[get_global_id(0)] = VALUE + get_local_size(0); }"
    (tmp_path / "fill.cl").write_text(source)
    (tmp_path / "fill.toml").write_text(
        """
        sizes = ["n"]
        arguments.out = { type = "int", shape = ["n"], access = "out" }
        parameters = { VALUE = [100], GROUP = [4, 8] }
        steps = [{ kernel = "fill", global = ["n"], local = ["GROUP"] }]
        """
    )
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    choice = clhone.lookup(f"{tmp_path / 'fill.toml'}:n=16", queue=queue)
    (step,) = choice.steps
    out = cla.empty(queue, 16, "i4")
    program = cl.Program(queue.context, source).build(choice.build_options)
    cl.Kernel(program, step.kernel)(queue, step.global_size, step.local_size, out.data)
    assert out.get().tolist() == [104] * 16
