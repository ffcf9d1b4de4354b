"""The command line's grammar, and the demo and start that its common options describe."""

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.backends import BACKENDS
from engine.device import Device, Size
from engine.errors import UserError, unknown
from engine.opening import open_file, open_state
from engine.runner import Runner
from engine.scene import Demos, Scene, Start

COMMANDS = {
    "render": "run a demo with no window, and write a picture or a state",
    "list": "show the demos, or one demo's parameters and presets",
    "bench": "check the kernels' answers, then time them",
    "check": "compile shaders without running them",
    "info": "show devices, drivers and limits",
}
FIRST_DEMO = "wave"
_MAX_PICTURE_SIDE = 16384


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """With no command named, the command is `window`."""
    command = arguments[0] if arguments and arguments[0] in COMMANDS else "window"
    if command == "window":
        listing = "".join(f"\n  {name:8}{purpose}" for name, purpose in COMMANDS.items())
        parser = argparse.ArgumentParser(
            prog="shaderarium",
            description="Opens a demo in a window. A FILE alone picks its demo by its type.",
            epilog=f"commands (each takes --help):{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    else:
        parser = argparse.ArgumentParser(f"shaderarium {command}", description=COMMANDS[command])
        arguments = arguments[1:]
    parser.set_defaults(command=command)
    add = parser.add_argument

    if command in ("window", "render"):
        add("demo", metavar="DEMO", nargs="?" if command == "window" else None)
        add("file", metavar="FILE", nargs="?", type=Path, help="a picture, model, pattern or state")
        add("--set", metavar="KEY=VALUE", action="append", default=[], help="set a parameter")
        add("--preset", metavar="NAME")
        add("--seed", metavar="N", type=_count)
        add("--state-in", metavar="F.npz", type=Path, help="start from this state")
        add("--size", metavar="WxH", type=_size, help="in pixels")
    if command == "render":
        kinds = ".png, .jpg or .exr; some demos write .tif, .webp, .hdr, .rle, .vox or .kfr"
        add("-o", "--output", metavar="OUT", type=Path, help=kinds)
        add(
            "--overwrite-input", action="store_true", help="let OUT be the picture that is filtered"
        )
        add("--steps", metavar="N", type=_count, help="default: until the demo looks its best")
        add("--state-out", metavar="F.npz", type=Path, help="write the last state")
    if command == "list":
        add("demo", metavar="DEMO", nargs="?")
    if command == "bench":
        add("demos", metavar="DEMO", nargs="*")
    if command == "check":
        add("targets", metavar="DEMO|FILE", nargs="*")
    if command in ("list", "bench"):
        add("--json", action="store_true")
    add("--backend", choices=BACKENDS)
    return parser.parse_intermixed_args(arguments)


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _size(text: str) -> Size:
    match = re.fullmatch(r"([0-9]{1,9})[xX]([0-9]{1,9})", text)
    if not match or not all(1 <= int(side) <= _MAX_PICTURE_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size such as 1920x1080, with sides from 1 to {_MAX_PICTURE_SIDE}"
        )
    return int(match[1]), int(match[2])


def find_demo(name: str, demos: Demos) -> type[Scene]:
    if name.lower() not in demos:
        raise unknown("demo", name, demos)
    return demos[name.lower()]


@dataclass(frozen=True)
class Request:
    """A demo to run, checked as far as is possible without a device."""

    demo: type[Scene]
    start: Start
    preset: str | None
    settings: dict[str, object]
    seed: int | None

    def runner(self, device: Device) -> Runner:
        preset = self.demo.preset(self.preset, device.is_software) if self.preset else {}
        return Runner(self.demo, device, {**preset, **self.settings}, self.seed, self.start)


def request(options: argparse.Namespace, demos: Demos) -> Request:
    name, file = options.demo, options.file
    if name and name.lower() not in demos:
        if file is None and (Path(name).suffix or os.path.exists(name)):
            file, name = Path(name), None
        elif options.command == "window":
            raise unknown("demo or command", name, [*demos, *COMMANDS])
    if file and options.state_in:
        raise UserError("give a FILE or --state-in, not both")

    named = find_demo(name, demos) if name else None
    candidates = {named.name: named} if named else demos
    if options.state_in:
        demo, start = open_state(options.state_in, candidates)
    elif file:
        demo, start = open_file(file, candidates, fallback=named)
    else:
        demo, start = named or demos[FIRST_DEMO], Start()

    preset = demo.preset(options.preset) if options.preset else {}
    settings: dict[str, object] = {}
    for assignment in options.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, not {assignment!r}")
        settings[key.strip()] = value
    demo.Params().updated({**preset, **settings})
    return Request(demo, start, options.preset, settings, options.seed)
