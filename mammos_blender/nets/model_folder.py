"""Where the trained models are. Apart from `weights`, so that asking does not load torch."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel or an extension has the weights inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
