"""Builds the ml environment on conda-forge's PyTorch: conda_install.py CONDA FOLDER REQUIREMENTS STAMP CHECK."""

import re
import sys
from pathlib import Path

from python_install import building, run


def install(conda: str, home: Path, requirements: Path, stamp: str, check: str) -> None:
    from_pypi, pytorch = requirements.read_text().split("\n# PyTorch and what it needs.")
    version = re.findall(r"^torch==([\d.]+)", pytorch, re.MULTILINE)[0]
    with building(home, stamp) as needed:
        if not needed:
            return
        print(f"Installing PyTorch {version} for the CPU from conda-forge into {home}")
        # The generic build uses OpenBLAS, which spares a download of MKL.
        packages = ["python=3.12", "pip", f"pytorch={version}=cpu_generic*"]
        source = ["--override-channels", "--channel", "conda-forge"]
        run(conda, "create", "--yes", "--quiet", "--prefix", home, *source, *packages)

        print("Installing transformers, scikit-learn and the Adversarial Robustness Toolbox")
        python, rest = home / "bin/python", home / "requirements.txt"
        rest.write_text(from_pypi)
        flags = ["--quiet", "--no-deps", "--no-compile", "--root-user-action=ignore"]
        run(python, "-s", "-m", "pip", "install", *flags, "--requirement", rest)
        run(python, "-I", "-c", check, env={"HOME": str(home), "PATH": str(home / "bin"), "LANG": "C.UTF-8"})


if __name__ == "__main__":
    install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), *sys.argv[4:])
