"""``xglkit check``."""

from pathlib import Path

from xglkit.core.model_files import load_model
from xglkit.core.printing import printable
from xglkit.data.sources import DataFile
from xglkit.opening import data_file_of, pool_for
from xglkit.proof import checking


def check(
    path: Path,
    model: Path,
    data: Path | None,
    label: str | None,
    text: list[str] | None,
    ignore: list[str] | None,
    trust: bool,
    rows: bool,
    tolerance: float,
    row_tolerance: float,
) -> int:
    """Test a model against saved feedback, and return 1 if it goes against any."""
    file = DataFile(data) if data else data_file_of(path)
    named = file.named_kinds(label, text or [], ignore or [])
    pool, fitted, _ = pool_for(load_model(model, trusted=trust), file, named)
    result = checking.check(
        path, fitted, pool, tolerance=tolerance, row_tolerance=row_tolerance, rows=rows
    )
    print(printable(str(result)))
    return 0 if result else 1
