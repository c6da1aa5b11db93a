"""The one error that `scoring` raises for a user's input, and its commonest causes."""


class BadInput(ValueError):
    """A file or definition that can't be used, with every problem as a sentence."""

    def __init__(self, *problems: str, causes: tuple[str, ...] = ()) -> None:
        super().__init__(" ".join(problems))
        self.problems = list(problems)
        # Short labels such as "missing ids", by which organizers see rejections counted.
        self.causes = list(causes)


def too_large(problem: str) -> BadInput:
    """The error for a file past a limit of size."""
    return BadInput(problem, causes=("too large",))


def unreadable(problem: str) -> BadInput:
    """The error for a file that can't be parsed."""
    return BadInput(problem, causes=("unreadable file",))


def empty_file(problem: str = "The file is empty.") -> BadInput:
    """The error for a file with no rows."""
    return BadInput(problem, causes=("empty file",))
