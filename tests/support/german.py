"""Made-up German reports, whose references match them only by their stems."""

import random

_NOUNS = [
    *(("Häuser", "Haus"), ("Wälder", "Wald"), ("Kindern", "Kind"), ("Städte", "Stadt")),
    *(("Flüsse", "Fluss"), ("Dörfer", "Dorf"), ("Gärten", "Garten"), ("Züge", "Zug")),
    *(("Bücher", "Buch"), ("Bäume", "Baum"), ("Türme", "Turm"), ("Plätze", "Platz")),
]


def report(number):
    """Six sentences. The reference has the nouns of the one that warns, in the singular."""
    chance = random.Random(number)
    nouns = [chance.sample(_NOUNS, 3) for _ in range(6)]
    key = chance.randrange(1, 6)
    sentences = [
        f"{'Das Amt warnt' if index == key else 'Wir sahen'} {a[0]}, {b[0]} und {c[0]} im Süden."
        for index, (a, b, c) in enumerate(nouns)
    ]
    summary = f"Amt: {', '.join(noun[1] for noun in nouns[key])}."
    return {"id": str(number), "text": " ".join(sentences), "summaries": [summary]}
