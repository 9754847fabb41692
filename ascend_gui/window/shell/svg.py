"""A widget as SVG."""

import base64
import re
from collections import defaultdict
from io import BytesIO

import numpy as np
from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

_IMAGE = re.compile(r"<image\b[^>]*/>")


def svg_of(widget: QWidget) -> bytes:
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer := QBuffer())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setResolution(widget.logicalDpiX())
    with QPainter(generator) as painter:
        widget.render(painter, QPoint())
    return _IMAGE.sub(_as_rectangles, bytes(buffer.data().data()).decode()).encode()


def _as_rectangles(image: re.Match[str]) -> str:
    """Our images have one pixel to a cell, and other programs would blur them as they enlarge them."""
    from PIL import Image

    given = dict(re.findall(r'([\w:]+)="([^"]*)"', image[0]))
    picture = Image.open(BytesIO(base64.b64decode(given["xlink:href"].partition(",")[2]))).convert("RGBA")
    runs = defaultdict(list)  # by colour
    for y, line in enumerate(np.array(picture).view(">u4")[..., 0]):
        starts = [0, *(np.flatnonzero(line[1:] != line[:-1]) + 1).tolist()]
        for x, stop in zip(starts, [*starts[1:], len(line)], strict=True):
            runs[int(line[x])].append(f"M{x} {y}h{stop - x}v1H{x}z")
    paths = (f'<path fill="#{rgba >> 8:06x}" d="{"".join(each)}"/>' for rgba, each in runs.items() if rgba & 0xFF)
    scale = float(given["width"]) / picture.width, float(given["height"]) / picture.height
    place = f"translate({given['x']} {given['y']}) scale({scale[0]} {scale[1]})"
    return f'<g transform="{place}" stroke="none" fill-opacity="1" shape-rendering="crispEdges">{"".join(paths)}</g>'
