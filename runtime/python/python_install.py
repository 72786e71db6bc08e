"""Builds one engine's environment: python_install.py FOLDER REQUIREMENTS STAMP CHECK.

This is Python because the kernel releases an `flock` when its holder dies, and Node has no such call.
uv installs several times faster than pip but does not read pip's settings, so they are handed over.
"""

import ast
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

UV_VERSION = "0.13.15"

PIP_TO_UV = {
    "index-url": ["UV_INDEX_URL"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}


def install(home: Path, requirements: str, stamp: str, check: str) -> None:
    with building(home, stamp) as needed:
        if not needed:
            return
        install_packages = uv_installer(home.parent)
        print(f"Installing {home.name} into {home}")
        python = home / "bin/python"
        run(sys.executable, "-m", "venv", "--without-pip", home)
        install_packages(python, "--requirements", requirements)
        with tempfile.TemporaryDirectory() as scratch:
            # An empty home, so that a first import leaves nothing in the user's.
            run(python, "-I", "-c", check, env={"PATH": os.environ["PATH"], "HOME": scratch, "LANG": "C.UTF-8"})


def uv_installer(engines: Path) -> Callable[..., None]:
    """Fetches uv on first use, and gives a function that takes an interpreter and the arguments of `pip install`."""
    installer = engines / f".uv-{UV_VERSION}"
    with building(installer, UV_VERSION) as first_use:
        if first_use:
            print(f"Fetching the installer, uv {UV_VERSION}")
            run(sys.executable, "-m", "venv", installer)
            run(installer / "bin/python", "-m", "pip", "install", "-q", "--no-compile", f"uv=={UV_VERSION}")
    flags, env = uv_settings(pip_settings(installer / "bin/python"))
    uv: list[str | Path] = [installer / "bin/uv", "--quiet", "--no-config", "--cache-dir", installer / "cache"]
    return lambda python, *args: run(*uv, "pip", "install", "--python", python, "--no-deps", *args, *flags, env=env)


@contextmanager
def building(folder: Path, stamp: str, proof: str = "bin/python") -> Iterator[bool]:
    """Locks the folder and says whether it must be built. If so it is emptied, and stamped once the build is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    stamp_file = folder / ".installed"
    with folder.with_name(f".{folder.name.lstrip('.')}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp_file.exists() and stamp_file.read_text() == stamp and (folder / proof).exists():
            yield False
            return
        stamp_file.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        yield True
        stamp_file.write_text(stamp)


def pip_settings(python: Path) -> dict[str, str]:
    """What `pip install` would use: variables outrank the `install` section, which outranks `global`."""
    listing = subprocess.check_output([python, "-m", "pip", "config", "list"], text=True)
    entries = [line.split("=", 1) for line in listing.splitlines() if "=" in line]
    return {
        key.removeprefix(section): " ".join(ast.literal_eval(value).split())
        for section in ("global.", "install.", ":env:.")
        for key, value in entries
        if key.startswith(section)
    }


def uv_settings(pip: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """Flags and variables for uv. Addresses can hold passwords, so they stay off the command line."""
    env = {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match", "UV_HTTP_TIMEOUT": "180", **os.environ}
    env |= {name: pip[key] for key, names in PIP_TO_UV.items() if pip.get(key) for name in names}
    # pip passes over a folder that is not there, and uv stops.
    links = [link for link in pip.get("find-links", "").split() if "://" in link or Path(link).exists()]
    if links:
        env["UV_FIND_LINKS"] = ",".join(links)
    offline = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    return ["--no-index"] if offline else [], env


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    if code := subprocess.call(command, env=env):
        sys.exit(code)


if __name__ == "__main__":
    install(Path(sys.argv[1]), *sys.argv[2:])
