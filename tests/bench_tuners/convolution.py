"""examples/convolution as Kernel Tuner and pyopencl see it."""

import random
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import tomllib
from numpy.typing import NDArray

Config = tuple[int, ...]


@dataclass(frozen=True)
class Convolution:
    spec_path: Path
    size: int
    device_name: str

    @property
    def spec(self) -> dict[str, Any]:
        return tomllib.loads(self.spec_path.read_text())

    @property
    def word(self) -> str:
        return f"{self.spec_path}:width={self.size},height={self.size}"

    @property
    def filter(self) -> int:
        return int(self.spec["sizes"]["filter"])

    @property
    def source(self) -> str:
        return self.spec_path.with_suffix(".cl").read_text()

    @property
    def parameters(self) -> dict[str, list[int]]:
        return {
            name: entry["values"] if isinstance(entry, dict) else entry
            for name, entry in self.spec["parameters"].items()
        }

    def config_of(self, values: dict[str, Any]) -> Config:
        return tuple(int(values[name]) for name in self.parameters)

    def device(self) -> tuple[int, int, cl.Device]:
        """With the index of its platform, and its index there."""
        for platform_index, platform in enumerate(cl.get_platforms()):
            for index, device in enumerate(platform.get_devices()):
                if self.device_name.lower() in device.name.lower():
                    return platform_index, index, device
        raise SystemExit(f"pyopencl has no device named {self.device_name}")

    def arguments(self) -> list[Any]:
        generator = np.random.default_rng(0)
        edge = self.size + self.filter - 1
        image = generator.uniform(-1, 1, (edge, edge)).astype(np.float32)
        weights = generator.uniform(-1, 1, (self.filter, self.filter)).astype(np.float32)
        return [np.int32(self.size), np.int32(self.size), image, weights, np.zeros((self.size, self.size), np.float32)]

    def answer(self) -> NDArray[np.float32]:
        image, weights, result = self.arguments()[2:]
        for (row, column), weight in np.ndenumerate(weights):
            result += weight * image[row : row + self.size, column : column + self.size]
        return np.asarray(result)

    def for_kernel_tuner(self, local_memory: int) -> dict[str, Any]:
        """The same space, less the same configs that clhone prunes."""
        local_bytes = self.spec["local_bytes"].replace("filter", str(self.filter))
        return {
            "kernel_name": "convolve",
            "kernel_source": f"#define FILTER {self.filter}\n{self.source}",
            "lang": "OpenCL",
            "problem_size": (self.size, self.size),
            "tune_params": self.parameters,
            "restrictions": [*self.spec["constraints"], f"{local_bytes} <= {local_memory}"],
            "block_size_names": ["GROUP_X", "GROUP_Y"],
            "grid_div_x": ["GROUP_X", "WORK_X"],
            "grid_div_y": ["GROUP_Y", "WORK_Y"],
            "quiet": True,
        }

    def time_in_turn(self, configs: list[Config], rounds: int) -> list[float]:
        """Median seconds by the device's clock, with neither tuner's code."""
        context = cl.Context([self.device()[2]])
        queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        arguments = [cl.Buffer(context, flags, hostbuf=each) if each.ndim else each for each in self.arguments()]
        launches = []
        for config in configs:
            values = dict(zip(self.parameters, config, strict=True), FILTER=self.filter)
            program = cl.Program(context, self.source).build([f"-D{name}={value}" for name, value in values.items()])
            local = (values["GROUP_X"], values["GROUP_Y"])
            tiles = (local[0] * values["WORK_X"], local[1] * values["WORK_Y"])
            items = tuple(-(-self.size // tile) * group for tile, group in zip(tiles, local, strict=True))
            launches.append((program.convolve, items, local))

        samples: list[list[float]] = [[] for _ in configs]
        for _ in range(rounds):
            for index in random.sample(range(len(configs)), len(configs)):
                kernel, items, local = launches[index]
                event = kernel(queue, items, local, *arguments)
                event.wait()
                samples[index].append((event.profile.end - event.profile.start) / 1e9)
        return [statistics.median(each) for each in samples]
