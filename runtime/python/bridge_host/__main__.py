"""Runs a bridge script: `python runtime/python/bridge_host SCRIPT`."""

from probeyard_bridge import main

main()
