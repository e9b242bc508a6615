"""Tests a packaged Examiner as a laboratory would use it: self-check, ranking, a case, reports, window and training."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile
from PIL import Image

SAMPLE = Path(__file__).resolve().parents[1] / "resources" / "sample"
MANY_SCANS = 32
WINDOW_TIMEOUT_SECONDS = 120


def expect(condition: object, claim: str) -> None:
    """Print the result of one check, and exit if it failed."""
    print("ok    " if condition else "FAILED", claim, flush=True)
    if not condition:
        sys.exit(1)


def window_is_open(process: subprocess.Popen[bytes], title: str) -> bool:
    """Return whether a visible window has `title` in its title."""
    if sys.platform == "win32":
        query = ["powershell", "-Command", f"(Get-Process -Id {process.pid}).MainWindowTitle"]
    else:
        query = ["xdotool", "search", "--onlyvisible", "--name", title, "getwindowname"]
    return title.encode() in subprocess.run(query, capture_output=True, check=False).stdout


def packed(scan: Path, work: Path) -> Path:
    """Write a ZIP of a scan in rare formats. Their decoders load lazily, so a missing one would go unnoticed."""
    with Image.open(scan) as image, zipfile.ZipFile(work / "scans.zip", "w") as archive:
        image.convert("L").save(work / "scan.pdf")
        tifffile.imwrite(work / "scan.tif", np.asarray(image.convert("L")), compression="jpeg2000")
        image.convert("L").point(lambda grey: 255 * (grey > 150), "1").save(work / "fax.tif", compression="group4")
        for name in ("scan.pdf", "scan.tif", "fax.tif"):
            archive.write(work / name, name)
    return work / "scans.zip"


def try_package(folder: Path, work: Path) -> None:
    """Run every check on the programs in `folder`, writing temporary files to `work`."""

    def run(program: str, *arguments: str | Path) -> bytes:
        return subprocess.run([folder / program, *arguments], stdout=subprocess.PIPE, check=True).stdout

    def first_writer(*options: str | Path) -> str:
        answer = json.loads(run("examiner", "identify", "--json", "--known", known, letter, *options))
        return str(answer["results"][0]["candidates"][0]["writer"])

    known, letter, case = SAMPLE / "known", SAMPLE / "questioned" / "Q1 letter.png", work / "Fall Müller.examiner"
    scores = json.loads((SAMPLE.parent / "self-check.json").read_bytes())["scores"]
    expect(json.loads(run("examiner", "doctor", "--json"))["problems"] == [], "the self-check passes")
    expect((folder / "licences" / "README.txt").is_file(), "the licences are there")
    run("examiner", "new", case, "--known", known, letter)
    run("examiner", "report", case, work / "report.pdf")
    run("examiner", "report", case, work / "report.docx")
    run("examiner", "verify", case)
    run("examiner", "verify", work / "report.pdf")
    expect((work / "report.pdf").stat().st_size > 50_000, "a case is made, reported on and verified")
    expect(first_writer() == max(scores, key=scores.get), "the letter's writer comes first")
    expect(zipfile.is_zipfile(work / "report.docx"), "the report is written for Word too")
    hits = json.loads(run("examiner", "find", "--json", "--text", "basket", letter))["results"][0]["hits"]
    expect(hits and hits[0]["score"] > 0.5, "a word of the letter is read")
    signatures = SAMPLE / "signatures"
    signed = json.loads(
        run(
            "examiner",
            "signature",
            "--json",
            "--known",
            signatures / "known",
            min((signatures / "questioned").iterdir()),
        )
    )
    expect(signed["results"][0]["candidates"][0]["log10_lr"] > 0, "a genuine signature is found and compared")
    run("examiner", "collect", work / "collection", "--known", known)
    found = json.loads(run("examiner", "identify", "--json", "--known", work / "collection", letter))["results"][0]
    expect(found["candidates"][0]["writer"] == first_writer(), "a collection is made and searched")
    found = json.loads(run("examiner", "segment", "--json", packed(letter, work)))["results"][0]["pages"]
    expect(len(found) == 3 and all(page["words"] for page in found), "a PDF, a rare TIFF and a fax are read")
    copies = [shutil.copy(letter, work / f"copy {number}.png") for number in range(MANY_SCANS)]
    laid_out = [each["pages"] for each in json.loads(run("examiner", "segment", "--json", *copies))["results"]]
    expect(laid_out[0] and laid_out == MANY_SCANS * laid_out[:1], "many scans are laid out in worker processes")

    with subprocess.Popen([folder / "examiner-gui", case]) as window:
        end = time.monotonic() + WINDOW_TIMEOUT_SECONDS
        while not (shown := window_is_open(window, ".examiner")) and window.poll() is None and time.monotonic() < end:
            time.sleep(0.5)
        time.sleep(4)
        alive = window.poll() is None
        window.kill()
    data = Path(os.environ["LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME"])
    expect(shown and alive and not (data / "Examiner" / "errors.log").read_bytes(), "the window opens the case")

    if any(folder.glob("examiner-train*")):
        run("examiner-train", "train", known, "--out", work / "lab.onnx", "--steps", "3")
        expect(first_writer("--model", work / "lab.onnx") == max(scores, key=scores.get), "a model trains and ranks")


def main() -> None:
    """Test the package in the folder that the command line names."""
    parser = argparse.ArgumentParser(description=f"{__doc__} On Linux it needs a display and xdotool.")
    parser.add_argument("folder", type=Path, help="where the programs are")
    folder = parser.parse_args().folder.resolve()
    with TemporaryDirectory() as work:
        os.environ["XDG_DATA_HOME"] = work
        os.environ.pop("QT_QPA_PLATFORM", None)
        try_package(folder, Path(work))


if __name__ == "__main__":
    main()
