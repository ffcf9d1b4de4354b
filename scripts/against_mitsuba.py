"""Times the path tracer and Mitsuba 3 to equal noise, in the benchmark's rooms.

It needs `pip install mitsuba` and an NVIDIA GPU. Arguments are settings, as KEY=VALUE.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import mitsuba as mi
import numpy as np

from engine.backends import open_headless
from engine.device import Array
from engine.formats.models.model import Model
from engine.runner import Runner
from engine.scene import Start
from scenes.pathtracer import PathTracer, reference

SIDE, SAMPLES, BOUNCES = 1024, 256, 5


def in_mitsuba(model: Model, sampler: str) -> Any:
    camera = model.cameras[0]
    parts = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": BOUNCES + 1},
        "sensor": {
            "type": "perspective",
            "fov": camera.fov,
            "to_world": mi.ScalarTransform4f().look_at(camera.position, (0, 0, 0), camera.up),
            "sampler": {"type": sampler, "sample_count": SAMPLES},
            "film": {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}},
        },
    }
    for number, mesh in enumerate(model.meshes):
        colour, glow = (
            {"type": "rgb", "value": each}
            for each in (mesh.material.colour, mesh.material.emission)
        )
        properties = mi.Properties()
        properties["bsdf"] = mi.load_dict(
            {"type": "twosided", "inner": {"type": "diffuse", "reflectance": colour}}
        )
        if any(mesh.material.emission):
            properties["emitter"] = mi.load_dict({"type": "area", "radiance": glow})
        theirs = mi.Mesh(f"mesh{number}", len(mesh.positions), len(mesh.faces), properties)
        arrays = mi.traverse(theirs)
        arrays["vertex_positions"] = mesh.positions.ravel()
        arrays["faces"] = mesh.faces.ravel().astype(np.uint32)
        arrays.update()
        parts[f"mesh{number}"] = theirs
    return mi.load_dict(parts)


def mitsuba_picture(scene: Any, seed: int) -> Array:
    return np.array(mi.render(scene, seed=seed))


def our_picture(runner: Runner, seed: int) -> Array:
    runner.scene.seed = seed
    runner.scene.adapt(frozenset({"bounces"}))  # which clears the film
    runner.step(SAMPLES)
    return runner.scene.state()["radiance"]


def measure(name: str, picture_of: Callable[[int], Array]) -> tuple[float, Array]:
    """Seconds times variance, which is in proportion to the time to any one level of noise."""
    pictures, seconds = [], []
    for seed in range(4):
        began = time.perf_counter()
        pictures.append(picture_of(seed))
        seconds.append(time.perf_counter() - began)
    mean, taken = np.mean(pictures, axis=0), statistics.median(seconds[1:])
    variance = float((np.var(pictures, axis=0, ddof=1) / (mean**2 + 0.01)).mean())
    print(f"  {name:22}{SIDE**2 * SAMPLES / taken:.2e} samples/s, relative variance {variance:.2e}")
    return taken * variance, mean


def main() -> None:
    mi.set_variant("cuda_ad_rgb")
    settings = {"bounces": BOUNCES} | dict(each.split("=") for each in sys.argv[1:])
    for workload in reference.WORKLOADS:
        print(workload.name)
        room = workload.content()
        results = [
            measure(
                f"Mitsuba, {sampler}", partial(mitsuba_picture, in_mitsuba(room.model, sampler))
            )
            for sampler in ("independent", "multijitter")
        ]
        runner = Runner(PathTracer, open_headless("gl"), settings, start=Start(content=room))
        runner.scene.resize((SIDE, SIDE))
        runner.run(4 * SAMPLES)  # an idle GPU is slow at first
        cost, mean = measure("Shaderarium", partial(our_picture, runner))
        gains = ", ".join(f"{theirs / cost:.1f}" for theirs, _ in results)
        difference = mean.mean() / results[0][1].mean() - 1
        print(f"  {gains} times sooner; the means differ by {difference:.3%}")


if __name__ == "__main__":
    main()
