"""Layout analysis: finds the handwritten regions, lines and words on a page, and prepares words for the networks.

Most thresholds are relative to the writing, because a file's resolution cannot be trusted. Two units recur. The
*x-height* is the height of a small letter such as "a". The *writing size* (`size`) is the geometric mean of the
x-height and the distance between neighbouring strokes. A *component* is a connected component of ink. A *mask* is a
uint8 array of shape (rows, columns) that is 1 on ink and 0 elsewhere.
"""
