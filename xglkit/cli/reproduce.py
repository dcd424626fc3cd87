"""``xglkit reproduce``."""

from importlib import import_module
from pathlib import Path

from xglkit._utils.errors import InputError, check_count
from xglkit._utils.files import write_whole
from xglkit.papers.settings import Settings


def reproduce(
    name: str,
    data: Path | None,
    out: Path | None,
    folds: int | None,
    rounds: int | None,
    seed: int,
    jobs: int,
) -> None:
    """Run one of the papers' experiments, print its table and write its figures."""
    if data is not None and not data.is_dir():
        raise InputError(f"--data must be a folder, and {data} is not one.")
    experiment = import_module(f"xglkit.papers.{name}")
    settings = Settings(
        folds=check_count("--folds", experiment.FOLDS if folds is None else folds),
        rounds=check_count("--rounds", experiment.ROUNDS if rounds is None else rounds),
        seed=check_count("--seed", seed, minimum=0),
        jobs=jobs or -1,
        data=data,
        out=out or Path("results", name),
    )
    # First, so that a folder that cannot be written is known before the long part.
    write_whole(settings.out / "settings.txt", f"{name}: {settings}\n")
    report = experiment.reproduce(settings)
    print(f"\n{report}\n\nWrote {', '.join(report.write(settings.out))} to {settings.out}")
