"""How large a file may be, and the refusals past that."""

from dataclasses import dataclass

from scoring.errors import too_large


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

    def check_shape(self, rows: int, columns: int) -> None:
        """Raise BadInput for too many rows, columns or cells."""
        most = {"rows": self.rows, "columns": self.columns, "cells": self.unpacked_bytes // 2}
        for count, (what, limit) in zip((rows, columns, rows * columns), most.items(), strict=True):
            if count > limit:
                raise too_large(f"The file has more {what} than the limit of {limit:,}.")


TABLE_LIMITS = Limits(upload_bytes=10**9, unpacked_bytes=10**9, rows=5_000_000, columns=10_000)


def _size(size: int) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 10**9 else f"{size / 1e6:.3g} MB"
