"""Small files in each format, invented for the tests, and ways to compare what is read."""

import re
from pathlib import Path
from xml.sax.saxutils import escape

from evgraph.formats import read

MARK = re.compile(r"\[([^][|]*)((?:\|[^][|]*)+)\]")


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def only(files, **options):
    """The one document that these files hold. The first is the one to read."""
    save(files)
    (document,) = read(next(iter(files)), **options)
    return document


def spans(document):
    return [(mention.start, mention.end, mention.text) for mention in document.mentions]


def chains(document, *keys):
    """The chains, whatever their labels and their order."""

    def described(mention):
        values = (getattr(mention, key) for key in keys)
        shown = [sorted(value.items()) if isinstance(value, dict) else value for value in values]
        return repr((mention.start, mention.end, *shown))

    return sorted(sorted(map(described, chain)) for chain in document.chains)


def ere(name, markup, source_name=None):
    """A source and its Rich ERE, from text in which `[word|life.die.a|...]` marks a trigger.

    Each of its tags is a type, a subtype and the name of a hopper.
    """
    hoppers, shift = {}, 0
    for mark in MARK.finditer(markup):
        for number, tag in enumerate(mark[2].split("|")[1:]):
            kind, subtype, hopper = tag.split(".")
            hoppers.setdefault(hopper, []).append(
                f'<event_mention id="em-{mark.start()}-{number}" type="{kind}" subtype="{subtype}" '
                f'realis="actual"><trigger source="{source_name or name}" '
                f'offset="{mark.start() - shift}" length="{len(mark[1])}">{escape(mark[1])}'
                "</trigger></event_mention>\n"
            )
        shift += len(mark[0]) - len(mark[1])
    body = "".join(
        f'<hopper id="h-{key}">{"".join(members)}</hopper>' for key, members in hoppers.items()
    )
    annotation = f'<deft_ere doc_id="{name}"><hoppers>{body}</hoppers></deft_ere>'
    return MARK.sub(r"\1", markup), annotation


def apf(name, *anchors):
    """ACE's annotation of one event. An anchor is its start, inclusive end and words."""
    mentions = "".join(
        f'<event_mention ID="{name}-EV1-{number}"><extent><charseq START="0" END="1">?</charseq>'
        f'</extent><anchor><charseq START="{start}" END="{end}">{escape(words)}</charseq></anchor>'
        "</event_mention>"
        for number, (start, end, words) in enumerate(anchors, 1)
    )
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">\n'
        f'<source_file URI="{name}.sgm"><document DOCID="{name}"><event ID="{name}-EV1" '
        f'TYPE="Conflict" SUBTYPE="Attack" TENSE="Past">{mentions}</event></document></source_file>'
    )


def conllu(*sentences):
    """A row is `id form upos head misc`. A line that begins with `#` stays as it is."""

    def row(line):
        if line.startswith("#"):
            return line
        number, form, pos, head, misc = line.split()
        return "\t".join((number, form, form.lower(), pos, "_", "_", head, "dep", "_", misc))

    return "".join("".join(f"{row(line)}\n" for line in lines) + "\n" for lines in sentences)


def conll(*rows, name="d"):
    """A reduced file. A row is a word and its coreference."""
    lines = "".join(f"{name} 0 {number} {row}\n" for number, row in enumerate(rows))
    return f"#begin document ({name}); part 000\n{lines}\n#end document\n"
