import evgraph
from evgraph.joint.neural.inputs import tokenise
from tests.invented import passage_of


class Recorder:
    """Stands in for an encoder, and keeps the words that it is asked about."""

    def pieces(self, words):
        self.words = words
        return [[0]] * len(words)


def test_the_tokenizer_sees_the_writers_case_and_spaces_but_plain_quotes():
    recorder = Recorder()
    tokenise(passage_of(evgraph.Document("NASA’s  e-mail (old)\r\nleaked.")), recorder)
    assert "".join(recorder.words) == " NASA's e-mail (old) leaked."
