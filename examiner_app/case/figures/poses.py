"""Converts between poses and pixel transforms, finds the pose that aligns two pages, and stores it."""

from collections.abc import Callable, Sequence

import numpy as np

from examiner_app.bench.alignment import align_by_ink, align_by_points, similarity_rotation, similarity_scale
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.pictures import pixel_aspect
from examiner_app.case.records import PageSize, Point
from examiner_app.case.records.bench import SIZE_RANGE, Alignment, AlignmentMethod, Pose
from examiner_app.case.records.changes import change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import (
    bounding_box,
    box_corners,
    resize_image,
    rotation_matrix,
    scaling_matrix,
    transform_points,
    translation_matrix,
)

MIN_POINT_DISTANCE = 5
"""The least distance between alignment points, in pixels.

Any closer, and an error of one pixel turns the page by over ten degrees.
"""


def square_pixel_matrix(page_size: PageSize) -> np.ndarray:
    """Return the 3x3 transform that scales a page vertically so that its pixels become square.

    It is the identity unless the horizontal and vertical resolutions differ, as they do on a fax.
    """
    return scaling_matrix(1, pixel_aspect(page_size.resolution))


def true_scale(lower: PageSize, upper: PageSize) -> float | None:
    """Return the factor that scales the upper of two overlaid pages to the lower's dpi, or None if a dpi is unknown."""
    return lower.resolution[0] / upper.resolution[0] if lower.resolution and upper.resolution else None


def pose_to_matrix(pose: Pose, lower: PageSize, upper: PageSize) -> np.ndarray:
    """Return the 3x3 transform from the upper page's pixels to the lower page's, for two pages overlaid in a pose."""
    size = pose.size * (true_scale(lower, upper) or 1)
    laid = (
        np.linalg.inv(square_pixel_matrix(lower))
        @ rotation_matrix(pose.degrees)
        @ scaling_matrix(size, size)
        @ square_pixel_matrix(upper)
    )
    return translation_matrix(*pose.onto) @ laid @ translation_matrix(-pose.pivot[0], -pose.pivot[1])


def matrix_to_pose(matrix: np.ndarray, lower: PageSize, upper: PageSize, onto: Point, method: AlignmentMethod) -> Pose:
    """Convert a 3x3 transform between two overlaid pages to a `Pose`. This is the inverse of `pose_to_matrix`.

    The pose's pivot is the point of the upper page that lands at `onto` on the lower page.
    """
    square = square_pixel_matrix(lower) @ matrix @ np.linalg.inv(square_pixel_matrix(upper))
    size = round(similarity_scale(square) / (true_scale(lower, upper) or 1), 4)
    if not SIZE_RANGE[0] <= size <= SIZE_RANGE[1]:
        raise CaseError("That would make one page over twenty times the size of the other.")
    pivot = transform_points(np.linalg.inv(matrix), np.array(onto))[0].round(2).tolist()
    return Pose(pivot=pivot, onto=onto, degrees=round(similarity_rotation(square), 2), size=size, method=method)


def pose_by_points(pairs: Sequence[tuple[Point, Point]], lower: PageSize, upper: PageSize, resizing: bool) -> Pose:
    """Return the pose that lays the upper page over the lower so that matching points coincide as well as possible.

    Each pair is a point of the lower page and the matching point of the upper. `resizing` allows scaling.
    """
    below, above = (
        transform_points(square_pixel_matrix(size), np.array(each))
        for size, each in zip((lower, upper), zip(*pairs, strict=True), strict=True)
    )
    if min(np.ptp(each, axis=0).max() for each in (below, above)) < MIN_POINT_DISTANCE:
        raise CaseError("Those points are too close together for an alignment. Choose two that lie far apart.")
    square = align_by_points(below, above, None if resizing else true_scale(lower, upper) or 1)
    return matrix_to_pose(
        np.linalg.inv(square_pixel_matrix(lower)) @ square @ square_pixel_matrix(upper),
        lower,
        upper,
        pairs[0][0],
        "by points",
    )


def pose_by_ink(
    pictures: Sequence[np.ndarray],
    sizes: Sequence[PageSize],
    area: Box,
    start: Pose,
    checkpoint: Callable[[], None] = lambda: None,
    *,
    resizing: bool,
    far: bool,
    upper_area: Box | None = None,
) -> Pose:
    """Return the pose (shift, rotation and scale) of an overlaid page that best aligns its ink with the page below.

    Only the ink in `area`, a box in the lower page's pixels, is compared, and the search begins at the pose `start`.
    `pictures` and `sizes` each hold the lower page and then the upper. The pictures may have any resolution. `resizing`
    allows the upper page to be scaled, and `far` searches the whole upper page instead of only the part near `start`.
    If `upper_area` is given, in the upper page's pixels, only that page's ink inside this box counts.
    """
    squared, to_squared = [], []
    for pixels, size in zip(pictures, sizes, strict=True):
        read = scaling_matrix(pixels.shape[1] / size.width, pixels.shape[0] / size.height)
        pixels, step = resize_image(pixels, 1, square_pixel_matrix(size)[1, 1])
        squared.append(pixels)
        to_squared.append(step @ read)
    laid = (
        to_squared[0]
        @ pose_to_matrix(start if resizing else start.changed(size=1), *sizes)
        @ np.linalg.inv(to_squared[1])
    )

    def in_picture(index: int, box: Box) -> Box:
        rows, columns = squared[index].shape[:2]
        return bounding_box(transform_points(to_squared[index], box_corners(box)), columns, rows)

    below, above = in_picture(0, area), in_picture(1, upper_area) if upper_area else None
    fit = align_by_ink(
        squared[0], squared[1], below, laid, resizing=resizing, far=far, upper_area=above, checkpoint=checkpoint
    )
    if fit is None:
        raise CaseError(
            "The writing of the two pages does not overlap here. Move the upper page roughly into place first."
        )
    x, y, width, height = area
    matrix = np.linalg.inv(to_squared[0]) @ fit.matrix @ to_squared[1]
    pose = matrix_to_pose(matrix, sizes[0], sizes[1], (x + width / 2, y + height / 2), "by the program")
    return pose if resizing else pose.changed(size=1)


def pose_text(pose: Pose, lower: PageSize, upper: PageSize) -> str:
    """Describe in words how one page was moved, rotated and scaled to lie over another, for captions and the audit
    trail."""
    (x, y), (to_x, to_y) = pose.pivot, pose.onto
    if true_scale(lower, upper) is None:
        size = f"resized to {pose.size:.1%} of its pixels, since a resolution is unknown"
    else:
        size = "at true scale" if pose.size == 1 else f"resized to {pose.size:.1%} of true scale"
    where = f"its point {x:.0f}, {y:.0f} on {to_x:.0f}, {to_y:.0f}"
    return f"aligned {pose.method}, {size}, turned {pose.degrees:z.1f}° anticlockwise, with {where}"


def stored_alignment(
    contents: Contents, lower: tuple[str, int], upper: tuple[str, int], words: tuple[Box, Box] | None
) -> Alignment | None:
    """Return the saved alignment of two overlaid pages, each given as a document id and a page index, or None.

    `words` holds the boxes of the two words that were aligned. If it is None, the alignment of the whole pages is
    returned or, failing that, their latest alignment for any words.
    """
    theirs = [each for each in contents.alignments.values() if (each.lower, each.upper) == (lower, upper)]
    exact = [each for each in theirs if each.words == words]
    return next(reversed(exact or ([] if words else theirs)), None)


def align(contents: Contents, alignment: Alignment) -> Change:
    """Return the change that stores how two pages were laid over each other, replacing any alignment with this id."""
    sizes = contents.page_size(*alignment.lower), contents.page_size(*alignment.upper)
    names = (f"{contents.name(document)}, page {page + 1}" for document, page in (alignment.upper, alignment.lower))
    summary = f"{' over '.join(names)}: {pose_text(alignment.pose, *sizes)}"
    return change("Align pages", summary, Step(contents.alignments.get(alignment.id), alignment))
