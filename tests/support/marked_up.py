"""Paragraphs with random inline markup, for property tests of the readers."""

import random

_WORDS = ["quay", "Ferry", "1,800", "l'été", "桟橋", "R&D", "пирс", "40%", "co-op", "£340"]
SECRET = "secret"


def marked_up(seed, plain, showing, hiding):
    """Some markup, and the text that it shows. Pieces are cut anywhere, in mid-word too.

    Args:
        seed: Decides everything.
        plain: Makes the markup of some text.
        showing: Functions that each wrap markup, and leave its words to be seen.
        hiding: Functions that each make markup of some text, and hide it.
    """
    chance = random.Random(seed)
    text = " ".join(chance.choices(_WORDS, k=chance.randint(2, 12))) + "."

    def markup(piece, depth):
        if depth == 4 or len(piece) < 2:
            return plain(piece)
        cut = chance.randrange(1, len(piece))
        hidden = chance.choice(hiding)(SECRET) if chance.random() < 0.3 else ""
        inner = markup(piece[:cut], depth + 1) + hidden + markup(piece[cut:], depth + 1)
        return chance.choice(showing)(inner) if chance.random() < 0.6 else inner

    return markup(text, 0), text
