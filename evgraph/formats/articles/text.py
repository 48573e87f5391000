"""Plain text: one file is one document, with no annotation."""

from collections.abc import Iterator

from evgraph.document import Document
from evgraph.formats.core.input_file import InputFile


def read(file: InputFile) -> Iterator[Document]:
    yield Document(file.text(), id=file.id)
