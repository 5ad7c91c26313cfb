"""Images for skin, hair and cloth. None holds a colour, so that a material's one colour survives any export."""

import io

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import gaussian_filter

from ...core.numeric import Floats, ease, length, unit
from .forms import blob, noise, one_side
from .head.strands import FRINGED, LOCK, SPARSE
from .makehuman import base_mesh, mask
from .store import Arrays
from .template import Template

_TILE, _HAIR, _SKIN = 256, 512, 1024  # pixels
_THREADS = 32  # across a tile


def paint(template: Template) -> Arrays:
    """PNG files, by name."""
    rng = np.random.default_rng(0)
    images = {f"{name} normal": _normals(heights) for name, heights in _weaves(rng).items()}
    images |= _hair(rng) | _skin(template, rng)
    return {name: np.frombuffer(_png(pixels), np.uint8) for name, pixels in images.items()}


def _weaves(rng: np.random.Generator) -> dict[str, Floats]:
    v, u = np.mgrid[:_TILE, :_TILE] * 2 * np.pi * _THREADS / _TILE
    slubs, rumples = _grain(rng, _TILE, (0.8, 9)) + _grain(rng, _TILE, (9, 0.8)), _grain(rng, _TILE, (14, 9))
    return {
        "knit": 0.5 * np.cos(u) + 0.25 * np.cos(v + 3 * abs(np.sin(u / 2))) + 0.15 * slubs + 0.25 * rumples,
        "plain": 0.35 * np.cos(u) * np.cos(v) + 0.1 * slubs + 0.3 * rumples,
        "twill": 0.4 * np.cos(u + v) + 0.16 * slubs + 0.2 * rumples,
    }


def _hair(rng: np.random.Generator) -> dict[str, Floats]:
    v, u = (np.mgrid[:_HAIR, :_HAIR] + 0.5) / _HAIR
    fine, clumps = _grain(rng, _HAIR, (70, 0.9)), _grain(rng, _HAIR, (90, 4))
    across = abs(u % 0.25 * 8 - 1)
    lock = 2.6 * ease(v, -0.05, 0.55) * ease(across, 1.05, 0.35) * ease(v, 1.1, 0.88) - 1.3
    density = np.select([u < LOCK[0], u < SPARSE[0]], [4 * (v / FRINGED) - 2, lock - 0.1], 0.9 * lock - 1.15)
    cover = ease(density + 0.8 * fine + 0.45 * clumps, -0.5, 0.5) * np.where(u < LOCK[0], 1, ease(across, 1, 0.9))
    cover = np.maximum(cover * ease(v, 0, 0.03), (u < LOCK[0]) * ease(v, 0.8 * FRINGED, FRINGED))
    return {"hair normal": _normals(0.35 * fine + 1.2 * clumps), "hair alpha": np.dstack([np.ones_like(u), cover])}


def _skin(template: Template, rng: np.random.Generator) -> dict[str, Floats]:
    uv = np.dstack((np.mgrid[:_SKIN, :_SKIN][::-1] + 0.5) / _SKIN)
    corners, places = base_mesh().uv.reshape(-1, 2), template.whole.points[base_mesh().quads["body"].ravel()]
    on_face, near = mask("face", uv) > 0.05, length(places - template.between_eyes) < 0.17
    at = one_side(LinearNDInterpolator(corners[near], places[near], 0)(uv[on_face])) - template.between_eyes
    lines, oily = np.zeros((2, _SKIN, _SKIN))
    lines[on_face] = _wrinkles(at)
    oily[on_face] = blob(at, (0, -0.03, -0.025), (0.02, 0.05, 0.03)) + 0.7 * blob(
        at, (0, -0.01, 0.035), (0.04, 0.06, 0.02)
    )
    shine = 0.13 * oily + 0.16 * mask("lips", uv) + 0.25 * mask("fingernails", uv)
    roughness = 0.56 - shine + 0.035 * _grain(rng, _SKIN, (1.2, 1.2)) + 0.025 * _grain(rng, _SKIN, (9, 9))
    return {"skin normal": _normals(0.05 * _grain(rng, _SKIN, (0.9, 0.9)) - 1.2 * lines), "skin roughness": roughness}


def _wrinkles(at: Floats) -> Floats:
    """From 0 to 1 in a furrow, at points on the left of the face that are measured from between the eyes."""
    x, _, z = at.T
    z = z + 0.0012 * noise(at, 0.012)

    def furrows(phase: Floats) -> Floats:
        return (0.5 + 0.5 * np.cos(2 * np.pi * phase)) ** 3

    def near(centre: tuple[float, float], radii: tuple[float, float]) -> Floats:
        return blob(np.c_[x, z], centre, radii)

    forehead = furrows((z + 2 * (x - 0.025) ** 2) / 0.0085) * near((0.01, 0.042), (0.045, 0.016))
    crows_feet = furrows(np.arctan2(z, x - 0.036) / 0.42) * near((0.056, -0.002), (0.009, 0.014))
    bags = furrows(np.hypot(0.7 * (x - 0.031), z - 0.004) / 0.006) * near((0.032, -0.017), (0.018, 0.008))
    fold = np.interp(z, [-0.1, -0.07, -0.05, -0.033], [0.034, 0.035, 0.029, 0.018])
    cheeks = furrows((x - fold) / 0.011) * ease(x - fold, -0.006, -0.004) * near((0.028, -0.063), (0.017, 0.028))
    return forehead + crows_feet + 0.8 * bags + 1.5 * cheeks


def _grain(rng: np.random.Generator, size: int, blur: tuple[float, float]) -> Floats:
    """Noise that tiles, with a standard deviation of 1."""
    grain = gaussian_filter(rng.normal(size=(size, size)), blur, mode="wrap")
    return grain / grain.std()


def _normals(heights: Floats) -> Floats:
    """In tangent space, for heights in pixels."""
    along_v, along_u = ((np.roll(heights, 1, axis) - np.roll(heights, -1, axis)) / 2 for axis in (0, 1))
    return unit(np.dstack([along_u, along_v, np.ones_like(heights)])) / 2 + 0.5


def _png(pixels: Floats) -> bytes:
    from PIL import Image  # not in an extension zip

    file = io.BytesIO()
    Image.fromarray((pixels[::-1].clip(0, 1) * 255).round().astype(np.uint8)).save(file, "PNG")
    return file.getvalue()
