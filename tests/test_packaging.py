import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_every_package_is_listed_for_the_wheel():
    """An editable install finds an unlisted package, and a wheel silently lacks it."""
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([name, *module.parent.relative_to(ROOT / folder).parts])
        for name, folder in setup["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert found == set(setup["packages"])
