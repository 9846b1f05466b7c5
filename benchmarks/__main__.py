"""Print the speed or quality figures of every area, or of some areas or parts."""

import argparse
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

EXAMPLES = """An area is a module here, and a part is one of its functions:
  python -m benchmarks quality CORPORA --only recovery links
  python -m benchmarks speed CORPORA --only fitting.against_script --corpus hepth --topics 50"""


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", None, __doc__, EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["speed", "quality"])
    parser.add_argument("corpora", type=Path, help="a folder of corpus folders")
    parser.add_argument(
        "--only", nargs="+", metavar="AREA[.PART]", help=f"areas: {', '.join(areas('speed', 'quality'))}"
    )
    parser.add_argument("--corpus", nargs="+", dest="names", metavar="NAME", help="for parts that take corpora")
    parser.add_argument("--topics", nargs="+", type=int, dest="topic_counts", metavar="N", help="likewise")
    parser.add_argument("--sweeps", type=int, metavar="N", help="likewise, in place of fitting until converged")
    arguments = parser.parse_args()
    if not arguments.corpora.is_dir():
        parser.error(f"{arguments.corpora} is not a folder.")
    chosen = {name: find(name, arguments.kind) for name in arguments.only or areas(arguments.kind)}
    options = {name: value for name in ("names", "topic_counts", "sweeps") if (value := getattr(arguments, name))}
    for name, part in chosen.items():
        if part is None:
            parser.error(f"There is no {arguments.kind} benchmark called {name}.")
        if options.keys() - inspect.signature(part).parameters.keys():
            parser.error(f"{name} does not take these options.")

    sys.stdout.reconfigure(line_buffering=True)
    failed = []
    for name, part in chosen.items():
        print(f"\n== {name}")
        try:
            part(arguments.corpora, **options)
        except Exception:  # a long run goes on to the other areas
            traceback.print_exc()
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


def areas(*kinds: str) -> list[str]:
    """Read from the sources, since importing an area needs its peers installed."""
    folder = Path(__file__).parent
    sources = {name: (folder / f"{name}.py").read_text("utf-8") for _, name, _ in pkgutil.iter_modules([str(folder)])}
    return [name for name, source in sources.items() if any(f"\ndef {kind}(" in source for kind in kinds)]


def find(name: str, kind: str) -> Callable[..., None] | None:
    area, _, part = name.partition(".")
    return getattr(import_module(f"benchmarks.{area}"), part or kind, None) if area in areas(kind) else None


if __name__ == "__main__":
    sys.exit(main())
