# One folder with `examiner` and `examiner-gui`, running on the CPU: pyinstaller examiner.spec
import re
from pathlib import Path

root = Path(SPECPATH)
resources = root / "resources"

# Copied whole, with its __init__.py, under the name that importlib.resources asks for.
datas = [
    (str(path), str("examiner_resources" / path.parent.relative_to(resources)))
    for path in resources.rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]

analysis = Analysis(
    [str(root / "scripts" / "frozen_main.py")],
    pathex=[str(root)],
    datas=datas,
    hiddenimports=["PySide6.QtSvg"],
    # Optional imports of the dependencies, which a developer's environment would otherwise drag in.
    excludes=[
        *("torch", "torchvision", "onnx", "onnxscript", "sklearn", "scipy", "sympy", "matplotlib", "nvidia"),
        *("tkinter", "mypy", "hypothesis", "pytest", "rich", "setuptools", "yaml"),
    ],
)

# CUDA's libraries are not shipped, so the providers that need them would be dead weight.
gpu_only = re.compile(r"providers_(cuda|tensorrt)|nvidia|^lib(cu(da|blas|dnn|fft|rand)|nv)")
analysis.binaries = [each for each in analysis.binaries if not gpu_only.search(each[0])]
analysis.datas = [each for each in analysis.datas if not gpu_only.search(each[0])]

archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False)
    for name, console in (("examiner", True), ("examiner-gui", False))
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="examiner", upx=False)
