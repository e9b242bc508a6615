"""Times `examiner link` against a peer with the same command line, on the same scans, each as a whole process."""

import argparse
import shlex
from pathlib import Path
from statistics import median

from measuring import EXAMINER, machine, run


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="one sub-folder of scans a writer; each writer's first is taken")
    parser.add_argument("--peer", type=shlex.split, required=True, metavar="COMMAND")
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    scans = [min(writer.iterdir()) for writer in sorted(options.data.iterdir())][: options.pages]
    print(f"{len(scans)} scans; {machine()}")
    run(*options.peer, "link", "--json", *scans[:2])  # it may have a codebook to fit, once
    ratios = []
    for _ in range(options.rounds):
        ours, theirs = (run(*command, "link", "--json", *scans) for command in ([EXAMINER], options.peer))
        print(f"Examiner: {ours}. Peer: {theirs}", flush=True)
        ratios.append(ours.seconds / theirs.seconds)
    print(f"Examiner takes {median(ratios):.2f} times the peer's time")
    print(f"A tenth of the scans: {run(EXAMINER, 'link', '--json', *scans[::10])}")


if __name__ == "__main__":
    main()
