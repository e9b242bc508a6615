"""Times `examiner identify` from start to exit, on colour A4 scans of up to 1200 dpi and on long PDFs. Linux only."""

import argparse
import io
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pypdfium2 as pdfium
from measuring import EXAMINER, machine, run
from PIL import Image, ImageOps

from examiner_training.synthetic import write_page

A4_AT_300 = 2480, 3508
FILES = ("300-dpi.jpg", "950-dpi.jpg", "1200-dpi.jpg", "1200-dpi.tif", "20-pages.pdf", "200-pages.pdf")


def page_size(seed: int, lines: int) -> Image.Image:
    """Return a grey A4 page at 300 dpi with this many lines of synthetic writing."""
    page = Image.new("L", A4_AT_300, 255)
    page.paste(Image.fromarray(write_page(0, seed, lines=lines, width=A4_AT_300[0]).pixels))
    return page


def make(folder: Path, names: list[str]) -> None:
    """Write two writers' exemplars and the named questioned files into `folder`."""
    for writer in range(2):
        (folder / "known" / str(writer)).mkdir(parents=True)
        Image.fromarray(write_page(writer, 999).pixels).save(folder / "known" / str(writer) / "exemplar.png")
    for name in names:
        number = int(name.partition("-")[0])
        if name.endswith(".pdf"):
            make_pdf(folder / name, number)
        else:
            grey = page_size(0, lines=18).resize(
                [side * number // 300 for side in A4_AT_300], Image.Resampling.BILINEAR
            )
            ImageOps.colorize(grey, (20, 40, 140), (248, 243, 228)).save(folder / name, dpi=(number, number))


def make_pdf(path: Path, pages: int) -> None:
    """Write a PDF of `pages` pages, which repeats ten different ones."""
    ten = io.BytesIO()
    first, *rest = (page_size(seed, lines=10) for seed in range(10))
    first.save(ten, "PDF", save_all=True, append_images=rest, resolution=300)
    document = pdfium.PdfDocument.new()
    for _ in range(pages // 10):
        document.import_pages(pdfium.PdfDocument(ten.getvalue()))
    document.save(path)


def measure(folder: Path, name: str) -> None:
    """Identify the writer of one file, and print the time, the memory and whether the right writer came first."""
    done = run(EXAMINER, "identify", "--json", "--known", folder / "known", folder / name)
    (result,) = json.loads(done.output)["results"]
    first = result["candidates"][0]["writer"] if result["candidates"] else None
    print(f"{name}: {done}, {result['words']} words, {'right' if first == '0' else 'WRONG'} writer first", flush=True)


def main() -> None:
    """Run the benchmark, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=FILES, action="append")
    names = parser.parse_args().only or list(FILES)
    with tempfile.TemporaryDirectory() as temporary:
        # In a process of its own: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make, Path(temporary), names).result()
        print(machine())
        for name in names:
            measure(Path(temporary), name)


if __name__ == "__main__":
    main()
