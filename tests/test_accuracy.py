"""The default model on a few model-written, model-labelled stories that it never learnt from."""

import evgraph
from evgraph.model.evaluation import predictions
from tests.invented import marked

STORIES = [
    "Six [killed|death|d] as bus [crashes|accident|c] near Lucerne\n\nSix tourists [died|death|d] "
    "and eleven were [injured|injury|i] when a coach [crashed|accident|c] into a wall on Sunday. "
    "The [injured|injury|i] are in a stable condition. Police are [investigating|investigation|] "
    "the cause of the [accident|accident|c].",
    "Finance minister [resigns|departure|r]\n\nThe finance minister [stepped|departure|r] down on "
    "Tuesday after a week of [protests|protest|]. Her [resignation|departure|r] was not expected. "
    "The president has [appointed|appointment|] a banker to the post.",
    "Insurer to [buy|acquisition|a] rival\n\nAn insurer will [acquire|acquisition|a] its smaller "
    "rival for $900 million. The [takeover|acquisition|a] would make it the largest in Britain. "
    "Its shares [fell|decrease|] four percent. The company is based in Leeds.",
    "[Floods|disaster|f] [destroy|damage|d] villages\n\nHeavy [flooding|disaster|f] has "
    "[destroyed|damage|d] 300 homes in the north. Soldiers [rescued|rescue|] dozens of people from "
    "rooftops. The [floods|disaster|f] are the worst in living memory.",
    "Man [jailed|penalty|j] for bank [robbery|theft|r]\n\nA man was [sentenced|penalty|j] to eight "
    "years on Friday for [robbing|theft|r] a bank in March. He was [arrested|arrest|] two days "
    "after the [robbery|theft|r], and [convicted|verdict|] in June.",
    "[Fire|fire|a] at Cork bakery\n\nA [fire|fire|a] [damaged|damage|] a bakery in Cork on "
    "Monday. The [blaze|fire|a] began in an oven. No one was [hurt|injury|]. The bakery is popular "
    "with students.",
    "Leaders [meet|meeting|m] in Nairobi\n\nThe two presidents [met|meeting|m] on Thursday and "
    "signed a trade [agreement|agreement|a]. The [deal|agreement|a] is the first between them. The "
    "[talks|meeting|m] lasted five hours.",
    "Bomb [attack|attack|a] [wounds|injury|w] nine\n\nNine people were [wounded|injury|w] in "
    "a [bombing|attack|a] at a market on Saturday. The government [condemned|statement|] the "
    "[attack|attack|a]. An [election|election|] is due next month.",
]


def test_the_default_model_finds_and_links_plain_news():
    gold = [marked(story, id=str(number)) for number, story in enumerate(STORIES)]
    found = predictions(evgraph.load(), gold, typed=True, given_mentions=False)
    scores = evgraph.score(gold, found)
    assert scores.trigger.f1 > 90
    assert scores.conll > 80
