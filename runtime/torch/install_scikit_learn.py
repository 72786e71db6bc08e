"""Provides the scikit-learn that saved a model: install_scikit_learn.py MODEL ENGINES_FOLDER.

It runs in the ml environment. If the model needs another version, its last line is the folder that holds that version.
The model is only searched as bytes, and never loaded.
"""

import bz2
import lzma
import re
import sys
import zipfile
import zlib
from importlib.metadata import version as installed_version
from pathlib import Path

from python_install import building, run, uv_installer

OLDEST_MINOR = 6
MOST_BYTES = 2**28
# Every estimator's state names the version, in a pickle and in skops' JSON alike.
SAVED_VERSION = re.compile(rb"_sklearn_version.{1,300}?(1\.\d{1,2}\.\d{1,2})", re.DOTALL)


def install(model: Path, engines: Path) -> None:
    found, ours = SAVED_VERSION.search(unpacked(model)), installed_version("scikit-learn")
    if not found or (version := found[1].decode()) == ours:
        return
    folder = engines / f"ml-scikit-learn-{version}-{sys.implementation.cache_tag}"
    try:
        if int(version.split(".")[1]) < OLDEST_MINOR:
            raise OSError(f"The oldest that runs here is 1.{OLDEST_MINOR}.")
        with building(folder, version, proof="sklearn") as needed:
            if needed:
                # A wheel runs no code when it is installed.
                package = ["--only-binary", ":all:", "--target", str(folder), f"scikit-learn=={version}"]
                uv_installer(engines)(Path(sys.executable), *package)
                check = "import sklearn.ensemble, skops.io"
                run(sys.executable, "-s", "-c", check, env={"PYTHONPATH": str(folder)})
    except (OSError, SystemExit) as error:
        cause = f" {error}" if isinstance(error, OSError) else ""
        sys.exit(
            f"it was saved by scikit-learn {version}, which could not be installed. "
            f"Train and save it with scikit-learn {ours}, or serve it as an endpoint.{cause}"
        )
    print(folder)


def unpacked(model: Path) -> bytes:
    """The file's start, out of skops' archive or joblib's compression. A damaged file is left to the loader."""
    content = model.read_bytes()
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(model) as archive:
                return archive.open("schema.json").read(MOST_BYTES)
        if content.startswith((b"\x78", b"\x1f\x8b")):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(content, MOST_BYTES)
        if content.startswith(b"BZh"):
            return bz2.BZ2Decompressor().decompress(content, MOST_BYTES)
        if content.startswith((b"\xfd7zXZ", b"\x5d\x00")):
            return lzma.LZMADecompressor().decompress(content, MOST_BYTES)
    except (KeyError, OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError):
        pass
    return content


if __name__ == "__main__":
    install(Path(sys.argv[1]), Path(sys.argv[2]))
