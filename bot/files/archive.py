"""Access to the bytes of a file, or of the files in a directory or zip, within size limits."""

import copy
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from isal import igzip, isal_zlib

from bot.errors import InputError
from bot.text import decode_text

MB = 1_000_000
MAX_FILE_BYTES = 600 * MB
MAX_ARCHIVE_BYTES = 6_000 * MB
MAX_FILE_COUNT = 20_000
MAX_ZIP_DEPTH = 3  # Apple's download is a zip of zips of zipped files
_ARCHIVE_ERRORS: tuple[Any, ...] = (
    *(zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, isal_zlib.error, EOFError),
    RuntimeError,  # an encrypted entry, or an unknown compression method
)
_open_gzip: Callable[[IO[bytes]], IO[bytes]] = igzip.open
_GZIP_HEADER = b"\x1f\x8b\x08" + bytes(7)
_CHUNK_BYTES = 1 << 18  # fits in the CPU cache


class Member(NamedTuple):
    """A single file, or a file in a directory or zip."""

    path: str  # lower case, relative to the directory or zip
    label: str  # for messages
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.removesuffix(".gz")).suffix

    def iterate_chunks(self) -> Iterator[bytes]:
        """Yield the unpacked content. Raise InputError once it exceeds MAX_FILE_BYTES."""
        byte_count = 0
        with _translate_errors(self.label), self.open() as file:
            stream = _open_gzip(file) if self.path.endswith(".gz") else file
            while chunk := stream.read(_CHUNK_BYTES):
                if (byte_count := byte_count + len(chunk)) > MAX_FILE_BYTES:
                    raise make_size_error(self.label)
                yield chunk

    def read_head(self, byte_count: int) -> bytes:
        with _translate_errors(self.label), self.open() as file:
            return file.read(byte_count)

    def read_bytes(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise make_size_error(self.label)
        return b"".join(self.iterate_chunks())

    def read_text(self) -> str:
        return decode_text(self.read_bytes(), self.label)


def make_size_error(label: str) -> InputError:
    return InputError(f"{label} is over {MAX_FILE_BYTES // MB} MB unpacked. Split it.")


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


@contextmanager
def open_members(
    path: Path, select: Callable[[list[Member]], list[Member]]
) -> Iterator[list[Member]]:
    """Provide the file `path`, or the files that `select` returns from a directory or zip.

    Zips are read without extraction. Members are sorted by label.
    """
    if not path.exists():
        raise InputError(f"There is no file or directory at {path}. Check the path.")
    if not is_bundle(path):
        yield [_make_file_member(path, path.parent)]
        return
    with ExitStack() as stack:
        files = _walk_directory(path) if path.is_dir() else [_make_file_member(path, path.parent)]
        members = select(_expand_zips(files, stack, path))
        _check_total_size(members, path)
        yield sorted(members, key=lambda member: member.label)


@contextmanager
def _translate_errors(label: str) -> Iterator[None]:
    try:
        yield
    except _ARCHIVE_ERRORS:
        raise InputError(f"{label} is damaged or encrypted. Download it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror}. Check the file.") from None


def _make_file_member(path: Path, root: Path) -> Member:
    opener: Any = partial(path.open, "rb")
    return Member(path.relative_to(root).as_posix().lower(), str(path), path.stat().st_size, opener)


def _walk_directory(directory: Path) -> list[Member]:
    members = []
    for file_count, path in enumerate(directory.rglob("*")):
        _check_file_count(file_count, directory)
        if path.is_file():
            members.append(_make_file_member(path, directory))
    return members


def _expand_zips(members: list[Member], stack: ExitStack, root: Path) -> list[Member]:
    """Replace each zip in `members` with its files, and drop hidden files."""
    for depth in range(MAX_ZIP_DEPTH):
        # macOS adds a "._name" file for each zipped file, and Excel a "~$name" lock file.
        members = [member for member in members if not member.name.startswith((".", "~$"))]
        zips = [member for member in members if member.path.endswith(".zip")]
        members = [member for member in members if not member.path.endswith(".zip")]
        if depth:
            _check_total_size(zips, root)
        for member in zips:
            with _translate_errors(member.label):
                # Seeking backwards in a compressed stream inflates it again from the start.
                file: Any = io.BytesIO(member.read_bytes()) if depth else member.open()
                archive = zipfile.ZipFile(stack.enter_context(file))
            prefix = "" if member.label == str(root) else f"{member.path}/"
            members += (
                Member(
                    prefix + entry.filename.lower().replace("\\", "/"),
                    f"{entry.filename} in {member.label}",
                    entry.file_size,
                    partial(_open_entry, archive, entry),
                )
                for entry in archive.infolist()
                if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
            )
            _check_file_count(len(members), root)
    return members


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """Open `entry` with ISA-L, which inflates and checksums three times as fast as zlib."""
    if entry.compress_type != zipfile.ZIP_DEFLATED:
        return archive.open(entry)
    raw_entry = copy.copy(entry)
    raw_entry.compress_type, raw_entry.file_size = zipfile.ZIP_STORED, entry.compress_size
    del raw_entry.CRC  # it is that of the inflated data, and is verified from the gzip trailer
    trailer = struct.pack("<II", entry.CRC, entry.file_size % 2**32)
    return _open_gzip(io.BytesIO(_GZIP_HEADER + archive.read(raw_entry) + trailer))


def _check_file_count(file_count: int, root: Path) -> None:
    if file_count > MAX_FILE_COUNT:
        raise InputError(f"{root} holds over {MAX_FILE_COUNT:,} files. Give a part of it.")


def _check_total_size(members: list[Member], root: Path) -> None:
    if sum(member.size for member in members) > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"{root} holds over {MAX_ARCHIVE_BYTES // MB:,} MB of data to read. Give a part of it."
        )
