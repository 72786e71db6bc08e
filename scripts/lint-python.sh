#!/usr/bin/env bash
# scripts/lint-python.sh [FOLDER...] runs ruff on the Python code, and strict mypy on the bridges.
set -euo pipefail
cd "$(dirname "$0")/.."

RUFF=0.17.8
MYPY=2.5.0
tools=$(node scripts/run.js --print process.env.PROBEYARD_TOOLS_DIR)
linters="$tools/linters-$RUFF-$MYPY/bin"
if [[ ! -x $linters/mypy || ! -x $linters/ruff ]]; then
  python3 -m venv "${linters%/bin}"
  "$linters/pip" install --quiet "ruff==$RUFF" "mypy==$MYPY"
fi

status=0
"$linters/ruff" check "$@" || status=1
"$linters/ruff" format --check "$@" || status=1

# One run a folder: module names repeat between engines, and each is checked against its own engine's packages.
(($#)) || set -- runtime targets engines
for folder in $(find "$@" -name '*.py' -exec dirname {} \; | sort -u); do
  python="$tools/engines/$(cut -d/ -f2 <<<"$folder")/bin/python"
  [[ -x $python ]] || python="$linters/python"
  echo "mypy $folder"
  "$linters/mypy" --python-executable "$python" --cache-dir ".mypy_cache/$folder" "$folder"/*.py || status=1
done
exit $status
