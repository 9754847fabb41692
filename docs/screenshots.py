"""python docs/screenshots.py: makes the pictures in docs/images."""

from pathlib import Path

from ascend_gui.cli import main

main(["--screenshot", str(Path(__file__).parent / "images" / "window.png")])
