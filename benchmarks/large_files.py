"""Times `examiner identify` on colour A4 at 1200 dpi and on a 200-page PDF, from start to exit. Linux only."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from examiner_training.synthetic import write_page

A4_AT_300, A4_AT_1200 = (2480, 3508), (9921, 14031)
FILES = ("a4-1200dpi.jpg", "a4-1200dpi.tif", "200-pages.pdf")


def sheet(seed: int, lines: int) -> Image.Image:
    page = Image.new("L", A4_AT_300, 255)
    page.paste(Image.fromarray(write_page(0, seed, lines=lines, width=A4_AT_300[0]).pixels))
    return page


def make(folder: Path, names: list[str]) -> None:
    for writer in range(2):
        (folder / "known" / str(writer)).mkdir(parents=True)
        Image.fromarray(write_page(writer, 999).pixels).save(folder / "known" / str(writer) / "exemplar.png")
    for name in names:
        if name.endswith(".pdf"):
            make_pdf(folder / name)
        else:
            grey = sheet(0, lines=18).resize(A4_AT_1200, Image.Resampling.BILINEAR)
            ImageOps.colorize(grey, (20, 40, 140), (248, 243, 228)).save(folder / name, dpi=(1200, 1200))


def make_pdf(path: Path) -> None:
    """Ten different pages, twenty times over."""
    ten = io.BytesIO()
    first, *rest = (sheet(seed, lines=10) for seed in range(10))
    first.save(ten, "PDF", save_all=True, append_images=rest, resolution=300)
    document = pdfium.PdfDocument.new()
    for _ in range(20):
        document.import_pages(pdfium.PdfDocument(ten.getvalue()))
    document.save(path)


def measure(folder: Path, name: str) -> None:
    command = [Path(sys.executable).with_name("examiner"), "identify", "--json", "--known", folder / "known"]
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command), str(folder / name)], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    seconds, processor = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    (result,) = json.loads(output)["results"]
    first = result["candidates"][0]["writer"] if result.get("candidates") else None
    print(
        f"{name}: {seconds:.1f} s ({processor:.1f} s of processor), {usage.ru_maxrss * 1024 / 1e9:.2f} GB at most, "
        f"{result.get('words')} words, {'right' if first == '0' else 'WRONG'} writer first",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=FILES, action="append")
    names = parser.parse_args().only or list(FILES)
    with tempfile.TemporaryDirectory() as temporary:
        # In a process of its own: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make, Path(temporary), names).result()
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
        for name in names:
            measure(Path(temporary), name)


if __name__ == "__main__":
    main()
