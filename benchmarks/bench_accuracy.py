"""Measures the accuracy of the bench's measurements and alignments, on writers with two pages or more each."""

import argparse
import time
from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np
from measuring import machine

from examiner_app.bench.alignment import align_by_ink
from examiner_app.bench.habits import LENGTH_HABITS, Habit, measure_habits
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import PageLayout
from examiner_app.layout.geometry import (
    box_corners,
    fit_to_frame,
    rotation_matrix,
    scaling_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from examiner_app.layout.ink import to_grey
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_pages
from examiner_training.synthetic.copybook import Copybook

MM_PER_PIXEL = 25.4 / 300
TO_MM = np.array([MM_PER_PIXEL if each in LENGTH_HABITS else 1 for each in Habit])
seconds: list[float] = []


def measured(pixels: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Lay out a page at `scale` times 300 dpi, and return its typical habits, with lengths in millimetres."""
    return measures_of(analyse_layout(Page(pixels, pixels.shape[1], pixels.shape[0])), scale)


def measures_of(layout: PageLayout, scale: float = 1.0) -> np.ndarray:
    """Return a layout's typical habits, with lengths in millimetres, and record the time that measuring took."""
    start = time.process_time()
    habits = measure_habits(layout)
    seconds.append(time.process_time() - start)
    return np.array([habits.typical(each) for each in Habit], float) * np.where(TO_MM < 1, TO_MM / scale, 1)


def moved(pixels: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Transform a grey page by `matrix`, and return the copy and the matrix from the page to the copy."""
    matrix, size = fit_to_frame(matrix, box_corners((0, 0, pixels.shape[1], pixels.shape[0])))
    return 255 - warp_image(cv2.GaussianBlur(255 - pixels, (0, 0), 0.7), matrix, size), matrix


def say(title: str, values: np.ndarray) -> None:
    """Print a titled row with one value for each habit."""
    print(f"{title:48}", *(f"{each:7.2f}" for each in values))


def errors(title: str, differences: list[np.ndarray]) -> None:
    """Print the median and the worst absolute error of each habit, over the pages that could be measured."""
    found = np.abs([each for each in differences if np.isfinite(each).all()])
    say(f"{title}, {len(found)} of {len(differences)}: median", np.median(found, axis=0))
    say("  worst", found.max(axis=0))


def alignment(pages: list[np.ndarray]) -> None:
    """Align each page with a copy that is rotated, resized and shifted by known amounts, and print the errors."""
    rng, misses, took = np.random.default_rng(0), [], []
    for pixels in pages:
        copy, matrix = moved(
            pixels, rotation_matrix(rng.uniform(-30, 30)) @ scaling_matrix(*[rng.uniform(0.6, 1.3)] * 2)
        )
        whole, start = (0, 0, pixels.shape[1], pixels.shape[0]), time.process_time()
        fit = align_by_ink(pixels, copy, whole, translation_matrix(0, 0), resizing=True)
        took.append(time.process_time() - start)
        back = transform_points(fit.matrix @ matrix, box_corners(whole)) if fit else np.inf
        misses.append(np.linalg.norm(back - box_corners(whole), axis=-1).max() * MM_PER_PIXEL)
    print(f"Aligning {len(pages)} copies: the worst corner is off by {np.median(misses):.3f} mm (median),", end=" ")
    print(f"{max(misses):.3f} mm at most. {np.median(took):.1f} s of processor each.")


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one sub-folder of 300 dpi scans for each writer")
    parser.add_argument("--pattern", default="*", help="which sub-folders")
    parser.add_argument("--writers", type=int, default=40)
    arguments = parser.parse_args()
    print(machine(), "\n", " " * 47, *(f"{each[:7]:>7}" for each in Habit))
    books = [Copybook.at_random(seed) for seed in range(arguments.writers)]
    errors(
        "Copybooks", [measures_of(e.laid_out(seed, 8, 2200)) - astuple(e)[:7] * TO_MM for seed, e in enumerate(books)]
    )
    seconds.clear()
    scans = [sorted(each.iterdir())[:2] for each in sorted(arguments.folder.glob(arguments.pattern)) if each.is_dir()]
    scans = [each for each in scans if len(each) == 2][: arguments.writers]
    pages = [[to_grey(next(read_pages(path.read_bytes())).pixels) for path in pair] for pair in scans]
    values = np.array([[measured(each) for each in pair] for pair in pages])
    print(f"Measuring a page takes {1000 * np.median(seconds):.0f} ms of processor.")
    copies = [measured(moved(pair[0], rotation_matrix(7) @ scaling_matrix(2 / 3, 2 / 3))[0], 2 / 3) for pair in pages]
    errors("At 200 dpi and turned 7 degrees", list(copies - values[:, 0]))
    say(f"Standard deviation within {len(pages)} writers", np.sqrt(np.nanmean(values.var(axis=1, ddof=1), axis=0)))
    say("Standard deviation between their first pages", np.nanstd(values[:, 0], axis=0, ddof=1))
    alignment([pair[0] for pair in pages[:20]])


if __name__ == "__main__":
    main()
