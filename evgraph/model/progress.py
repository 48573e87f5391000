"""The lines that a training run prints above its bars."""

from rich.progress import Progress


def report(progress: Progress, line: str) -> None:
    """A line may hold a user's words, so none of it is read as markup."""
    progress.console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)
