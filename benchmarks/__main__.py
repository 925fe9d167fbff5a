"""Every figure in the docs, in a few hours on two cores. Run nothing else meanwhile.

python -m benchmarks --data DATA [--only quality speed]
"""

import subprocess
import sys

from benchmarks.common import parser


def commands(data, models):
    ours, lastfm = ["--data", data, "--models", models], data / "lastfm"
    return {
        "speed": [["benchmarks.speed", *ours]],
        "quality": [["benchmarks.quality", *ours]],
        "bound": [["benchmarks.bound", *ours]],
        "priors": [["benchmarks.priors", *ours]],
        "order": [["benchmarks.order", *ours]],
        "inputs": [
            ["benchmarks.inputs", *ours, *flags]
            for flags in ([], ["--max-turns", 5], ["--adaptivity", "--rounds", 3])
        ],
        "turn_cost": [
            ["benchmarks.turn_cost", "--model", models / "lastfm", "--test", lastfm / "test.csv"]
        ],
        "scale": [["benchmarks.scale"]],
        "thesis": [["benchmarks.thesis", "--data", lastfm]],
        **{
            name: [[f"benchmarks.{name}"]]
            for name in ("importing", "phrases", "features", "dashboard", "faults", "soak")
        },
    }


def main():
    flags = parser(__doc__)
    flags.add_argument("--only", nargs="+", metavar="NAME")
    options = flags.parse_args()
    table = commands(options.data.resolve(), options.models.resolve())
    if unknown := set(options.only or ()) - table.keys():
        flags.error(f"no benchmark is called {min(unknown)}; choose from {', '.join(table)}")
    failed = []
    for name in options.only or table:
        for command in table[name]:
            print("\n$ python -m", *command, flush=True)
            if subprocess.call([sys.executable, "-m", *map(str, command)]):
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
