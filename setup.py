"""Hands the lists in settings.ini to setuptools, and puts the notebooks in the wheel."""

from configparser import ConfigParser
from pathlib import Path
from shutil import copytree, ignore_patterns

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
settings = ConfigParser()
settings.read(ROOT / "settings.ini", encoding="utf-8")


class BuildWithNotebooks(build_py):
    """Copies the lessons and the reports into the built package."""

    def run(self) -> None:
        super().run()
        for folder in ("nbs", "reports"):
            target = Path(self.build_lib, "cancerhet", "_notebooks", folder)
            copytree(ROOT / folder, target, ignore=ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True)


setup(
    install_requires=settings["requirements"]["install"].split(),
    extras_require={name: packages.split() for name, packages in settings["extras"].items()},
    cmdclass={"build_py": BuildWithNotebooks},
)
