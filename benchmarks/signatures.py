"""Times one questioned signature against a signer's known ones, from the files' bytes to the finding."""

import argparse
import time
from pathlib import Path
from statistics import median

from measuring import machine, peak_megabytes

from examiner_app.scans.files import find_scans
from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.model import SignatureModel
from examiner_app.workflow.batch import worker_pool
from examiner_app.workflow.signatures import specimens_in_scan


def seconds(model: SignatureModel, scans: list[bytes]) -> tuple[float, float, float]:
    """Time the comparison of the first scan with the others.

    Return the wall-clock seconds, the processor seconds, and the wall-clock seconds for one more questioned signature.
    """
    start, processor = time.perf_counter(), time.process_time()
    with worker_pool() as pool:
        questioned, *found = pool.map(lambda data: specimens_in_scan(model, data), scans)
        known = KnownSignatures(model, {"signer": {str(number): each for number, each in enumerate(found)}})
        known.compare(known.pick(questioned)[0])
        middle, processor = time.perf_counter(), time.process_time() - processor
        known.compare(known.pick(specimens_in_scan(model, scans[0]))[0])
    return middle - start, processor, time.perf_counter() - middle


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("signers", nargs="+", type=Path, help="folders, each of one person's signatures")
    parser.add_argument("--known", type=int, default=12)
    options, model = parser.parse_args(), SignatureModel.load(device="cpu")
    print(machine())
    sets = [[path.read_bytes() for path in find_scans(folder)[: options.known + 1]] for folder in options.signers]
    seconds(model, sets[0])  # the first run loads the networks
    whole, processor, further = zip(*(seconds(model, each) for each in sets if len(each) > options.known), strict=True)
    print(
        f"one against {options.known}: median {median(whole):.2f} s ({median(processor):.2f} s of processor), "
        f"longest {max(whole):.2f} s"
    )
    print(f"a further one: median {median(further):.3f} s; {peak_megabytes():.0f} MB at most")


if __name__ == "__main__":
    main()
