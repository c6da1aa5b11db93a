"""The one error that `scoring` raises for a user's input."""


class BadInput(ValueError):
    """A file or definition that can't be used, with every problem as a sentence."""

    def __init__(self, *problems: str, causes: tuple[str, ...] = ()) -> None:
        super().__init__(" ".join(problems))
        self.problems = list(problems)
        # Short labels such as "missing ids", by which organizers see rejections counted.
        self.causes = list(causes)
