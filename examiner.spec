# One folder that needs no Python: `pyinstaller examiner.spec`, with EXAMINER_EDITION=cpu for the small edition.
import os
import shutil
import sys
from pathlib import Path

from PyInstaller.building import build_main
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

root, stage = Path(SPECPATH), Path(workpath) / "stage"
sys.path[:0] = [str(root / "installer"), str(root)]
os.environ["QT_QPA_PLATFORM"] = "offscreen"

import editions
import notices
from icon import write_icon
from slim import slim

from examiner_app.provenance import DIGESTED
from examiner_app.workflow.self_check import installed_libraries

full = editions.edition() == "full"
if full:
    editions.check_cuda()

# These two folders take other names when installed.
shutil.rmtree(stage, ignore_errors=True)
for folder in ("resources", "training"):
    shutil.copytree(root / folder, stage / f"examiner_{folder}", ignore=shutil.ignore_patterns("__pycache__"))
icon = str(write_icon(stage / "examiner.ico"))

# Unwanted plug-ins go before their libraries are traced, or those would stay behind.
trace = build_main.find_binary_dependencies
build_main.find_binary_dependencies = lambda binaries, *rest, **options: trace(
    [each for each in binaries if editions.is_shipped(each[0])], *rest, **options
)


def analyse(script, *, datas=(), sourced=(), **options):
    analysis = Analysis(
        [str(root / "installer" / script)],
        pathex=[str(root), str(stage)],
        datas=[(str(stage / "examiner_resources"), "examiner_resources"), *datas],
        # docx opens its templates by a path through its own folders.
        module_collection_mode=dict.fromkeys(("docx", *sourced), "pyz+py"),
        **options,
    )
    for part in ("binaries", "datas"):
        kept = [each for each in getattr(analysis, part) if editions.is_shipped(each[0])]
        setattr(analysis, part, [each for each in kept if each[2] != "SYMLINK" or editions.is_shipped(each[1])])
    return analysis


def programs(analysis, *names):
    archive, options = PYZ(analysis.pure), {"exclude_binaries": True, "upx": False}
    options["icon"] = icon if sys.platform == "win32" else None
    return [EXE(archive, analysis.scripts, name=name, console=not name.endswith("-gui"), **options) for name in names]


examining = analyse(
    "examining_main.py",
    datas=[
        *(each for name in installed_libraries() if name != "torch" for each in copy_metadata(name)),
        # A result's provenance is a digest of these.
        *((str(root / "examiner_app" / name / "*.py"), f"examiner_app/{name}") for name in DIGESTED),
    ],
    binaries=collect_dynamic_libs("onnxruntime_ep_webgpu"),
    hiddenimports=["PySide6.QtSvg", "examiner_resources", *editions.TIFF_CODECS],
    excludes=editions.NEVER_IMPORTED + editions.ONLY_FOR_TRAINING,
)
analyses, executables = [examining], programs(examining, "examiner", "examiner-gui")
if full:
    # Analysed apart, so that the window never pays for torch. The exporter reads source files as it works.
    sourced = ("examiner_training", "onnxscript", "onnx_ir", "torchvision")
    training = analyse(
        "training_main.py",
        datas=[
            *copy_metadata("torch"),
            *copy_metadata("onnxscript"),
            *collect_data_files("onnxscript"),
            # onnxruntime's quantiser imports these by bare name, through a path of its own.
            *collect_data_files("onnxruntime", include_py_files=True, includes=["transformers/*.py", "tools/*.py"]),
        ],
        binaries=[
            *collect_dynamic_libs("torchvision", search_patterns=["_C*.so", "_C*.pyd"]),
            # In the wheels' own layout, where both torch and onnxruntime look for them.
            *(collect_dynamic_libs("nvidia", search_patterns=["*.so*"]) if sys.platform == "linux" else []),
        ],
        hiddenimports=[*collect_submodules("onnxscript.function_libs"), "examiner_resources", *editions.TIFF_CODECS],
        excludes=[*editions.NEVER_IMPORTED, "PySide6", "shiboken6"],
        hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
        sourced=sourced,
    )
    analyses.append(training)
    executables += programs(training, "examiner-train")

parts = [part for each in analyses for part in (each.binaries, each.datas)]
notices.gather([entry[1] for each in analyses for entry in (*each.pure, *each.scripts, *each.binaries)], stage / "licences")
folder = Path(COLLECT(*executables, *parts, name="examiner", upx=False).name)
if sys.platform == "linux":
    slim(folder)
shutil.copytree(stage / "licences", folder / "licences")
shutil.copy(root / "resources" / "manual.md", folder)
