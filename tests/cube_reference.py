"""Slow loops written from the vendor's formulas. They share no code with the product."""

import numpy as np


def up(size, multiple):
    return -(-size // multiple) * multiple


def stops(size, before, after, taps, stride, dilation):
    return (size + before + after - dilation * (taps - 1) - 1) // stride + 1


def random_geometry(random, height, width):
    """As attrs, with unequal pads, strides and dilations."""
    while True:
        names = "filterH", "filterW", "strideH", "strideW", "dilationFilterH", "dilationFilterW"
        attrs = {"padList": random.integers(0, 4, 4).tolist(), **{name: int(random.integers(1, 4)) for name in names}}
        if min(output_size(attrs, height, width)) >= 1:
            return attrs


def output_size(attrs, height, width):
    left, right, top, bottom = attrs["padList"]
    return [
        stops(size, before, after, *(attrs.get(name + axis, 1) for name in ("filter", "stride", "dilationFilter")))
        for size, before, after, axis in ((height, top, bottom, "H"), (width, left, right, "W"))
    ]


def img2col(image, attrs, c0, pad):
    """Of a (C, H, W) image, whose channels are filled up with zeros."""
    channels, height, width = image.shape
    wanted = attrs.get("channelSize", up(channels, c0))
    image = np.concatenate([image, np.zeros((up(channels, c0) - channels, height, width), image.dtype)])
    rows, (left, _right, top, _bottom) = [], attrs["padList"]
    for ho, wo in np.ndindex(*output_size(attrs, height, width)):
        row = []
        for first in range(0, wanted, c0):
            lanes = range(first, min(first + c0, wanted))
            for kh, kw in np.ndindex(attrs["filterH"], attrs["filterW"]):
                h = ho * attrs.get("strideH", 1) + kh * attrs.get("dilationFilterH", 1) - top
                w = wo * attrs.get("strideW", 1) + kw * attrs.get("dilationFilterW", 1) - left
                row += image[lanes, h, w].tolist() if 0 <= h < height and 0 <= w < width else [pad] * len(lanes)
        rows.append(row)
    return np.array(rows).astype(image.dtype)


def buffer_offsets(name, rows, columns, c0, transposed=False):
    """Where each V[i, j] lands."""
    i, j = np.indices((rows, columns))
    if name == "ZZ" and transposed:
        return ((j // 16 * (up(rows, 16) // c0) + i // c0) * 16 + j % 16) * c0 + i % c0
    if name == "ZZ":
        return ((i // 16 * (up(columns, c0) // c0) + j // c0) * 16 + i % 16) * c0 + j % c0
    if name == "NZ" and not transposed:
        return (j // c0 * up(rows, 16) + i) * c0 + j % c0
    return (i // c0 * up(columns, 16) + j) * c0 + i % c0


def convolve(images, weights, attrs, pad=0):
    """Directly, tap by tap, in 64 bits."""
    wide = np.int64 if images.dtype.kind in "iu" else np.float64
    attrs = {**attrs, "filterH": weights.shape[2], "filterW": weights.shape[3]}
    (left, right, top, bottom), (ho, wo) = attrs["padList"], output_size(attrs, *images.shape[2:])
    padded = np.pad(images.astype(wide), ((0, 0), (0, 0), (top, bottom), (left, right)), constant_values=pad)
    result = np.zeros((len(images), len(weights), ho, wo), wide)
    for kh, kw in np.ndindex(weights.shape[2:]):
        h, w = kh * attrs.get("dilationFilterH", 1), kw * attrs.get("dilationFilterW", 1)
        under = padded[:, :, h :: attrs.get("strideH", 1), w :: attrs.get("strideW", 1)][:, :, :ho, :wo]
        result += np.einsum("nchw,oc->nohw", under, weights[:, :, kh, kw].astype(wide))
    return result
