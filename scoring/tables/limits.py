"""How large a file may be, and the refusals past that."""

from dataclasses import dataclass

from scoring.errors import BadInput


@dataclass(frozen=True)
class Limits:
    upload_bytes: int
    unpacked_bytes: int
    rows: int
    columns: int

    @property
    def upload_text(self) -> str:
        """As a sentence gives it, such as "1 GB"."""
        return _size(self.upload_bytes)

    def check_upload(self, size: int) -> None:
        """Raise BadInput if a file of `size` bytes is too large."""
        if size > self.upload_bytes:
            raise too_large(f"The file is larger than the limit of {self.upload_text}.")

    def check_unpacked(self, size: int) -> None:
        """Raise BadInput if `size` bytes are too many once unpacked."""
        if size > self.unpacked_bytes:
            limit = _size(self.unpacked_bytes)
            raise too_large(f"Unpacked, the file is larger than the limit of {limit}.")

    def check_shape(self, rows: int, columns: int, cell_bytes: int = 2) -> None:
        """Raise BadInput for too many rows or columns, or cells at `cell_bytes` each."""
        if rows > self.rows:
            raise too_large(f"The file has more rows than the limit of {self.rows:,}.")
        if columns > self.columns:
            raise too_large(f"The file has more columns than the limit of {self.columns:,}.")
        if rows * columns * cell_bytes > self.unpacked_bytes:
            limit = self.unpacked_bytes // cell_bytes
            raise too_large(f"The file has more cells than the limit of {limit:,}.")


TABLE_LIMITS = Limits(upload_bytes=10**9, unpacked_bytes=10**9, rows=5_000_000, columns=10_000)


def too_large(problem: str) -> BadInput:
    """The error for a file past a limit of size."""
    return BadInput(problem, causes=("too large",))


def _size(size: int) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 10**9 else f"{size / 1e6:.3g} MB"
