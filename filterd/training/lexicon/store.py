"""Installing lexicons, and loading the installed ones."""

import os
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import platformdirs
from scipy.sparse import csr_array

from filterd.errors import FilterdError
from filterd.progress import Progress, unreported
from filterd.training.lexicon.bundle import open_bundle
from filterd.training.lexicon.download import PUBLISHED_AT, download
from filterd.training.lexicon.hownet import read_hownet
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.lexicon.senses import Tables
from filterd.training.lexicon.wordnet import read_wordnet

READERS = {"hownet": read_hownet, "wordnet": read_wordnet}
FORMAT_VERSION = 1
_MATRIX_PARTS = ("data", "indices", "indptr")


def stored_path(kind: str) -> Path:
    folder = os.environ.get("FILTERD_LEXICON_DIR")
    default = platformdirs.user_data_path("filterd", appauthor=False) / "lexicons"
    return (Path(folder).expanduser() if folder else default) / f"{kind}.npz"


def installed() -> list[Lexicon]:
    """HowNet, then WordNet, as far as they are installed. Raises FilterdError on a damaged one."""
    return [_load(kind) for kind in READERS if stored_path(kind).exists()]


def read_lexicon(kind: str, path: Path) -> Lexicon:
    """Read "hownet" or "wordnet" as published, from a folder, an archive or one of its files."""
    return _read(kind, path, str(path))


def install(kind: str, source: Path | None = None, progress: Progress = unreported) -> Lexicon:
    """Read a lexicon from `source` or its publisher, and store it. A failure changes nothing."""
    target = stored_path(kind)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the rename is atomic.
        with TemporaryDirectory(prefix=".install-", dir=target.parent) as scratch:
            path = source or Path(scratch, "download")
            if source is None:
                download(PUBLISHED_AT[kind], path, progress)
            progress(f"Reading {kind}", 0, None)
            lexicon = _read(kind, path, str(source or PUBLISHED_AT[kind]))
            _save(lexicon, Path(scratch, target.name))
            Path(scratch, target.name).replace(target)
    except OSError as error:
        raise FilterdError(
            f"cannot write to {target.parent}: {error.strerror}. "
            "FILTERD_LEXICON_DIR can name another folder"
        ) from error
    return lexicon


def _read(kind: str, path: Path, origin: str) -> Lexicon:
    try:
        with open_bundle(path) as bundle:
            return READERS[kind](bundle)
    except FilterdError as error:
        raise FilterdError(f"cannot read {kind} from {origin}: {error}") from error


def _save(lexicon: Lexicon, path: Path) -> None:
    arrays = {
        f"{name}.{part}": getattr(matrix, part)
        for name, matrix in lexicon.tables._asdict().items()
        for part in (*_MATRIX_PARTS, "shape")
    }
    words = np.frombuffer("\n".join(lexicon.words).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez_compressed(
            file, version=FORMAT_VERSION, edition=lexicon.edition, words=words, **arrays
        )
        file.flush()
        os.fsync(file.fileno())


def _load(kind: str) -> Lexicon:
    path = stored_path(kind)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if stored["version"] != FORMAT_VERSION:
                raise ValueError("another format version")
            matrices = (
                csr_array(
                    tuple(stored[f"{name}.{part}"] for part in _MATRIX_PARTS),
                    shape=tuple(stored[f"{name}.shape"]),
                )
                for name in Tables._fields
            )
            words = stored["words"].tobytes().decode().split("\n")
            return Lexicon(kind, str(stored["edition"]), words, Tables(*matrices))
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FilterdError(
            f"{path} is damaged or from another version; run `filterd lexicon install {kind}` again"
        ) from error
