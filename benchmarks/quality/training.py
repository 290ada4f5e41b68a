"""Whether training can be depended on: at any budget, in any field, and from few references."""

from dataclasses import replace

import numpy as np

import structsum
from benchmarks import bundle
from benchmarks.commands import header, row
from benchmarks.quality.readability import without_standing_alone
from benchmarks.quality.scoring import BUDGETS, LEAD, SENTENCES, Corpora, gain, loaded, scores
from structsum import Model
from structsum.methods.structsum import PRIOR_WEIGHTS
from structsum.scoring.space import EXPECTED

FIELDS = ("scisummnet", "meetings", "dewiki")
FEW, DRAWS = 15, 3


def expected_reference_alone(model: Model) -> Model:
    scorer = model.content.scorer
    prior = np.zeros_like(scorer.scores_by_feature)
    prior[EXPECTED] = PRIOR_WEIGHTS
    return Model(replace(model.content, scorer=replace(scorer, scores_by_feature=prior)))


def budgets(corpora: Corpora) -> None:
    header(
        *("ROUGE-1", "Budget", "LEAD", "`news`", "`general`", "Expected reference alone"),
        *("Trained at that budget", "Trained at sentences"),
    )
    for corpus, (sentences, words) in BUDGETS.items():
        documents, at_sentences = corpora.test(corpus), corpora.model(corpus)
        for unit, amount in (("sentences", sentences), ("words", words)):
            trained = loaded(corpora.model(corpus, in_words=unit == "words"))
            models = [LEAD, "news", "general", expected_reference_alone(trained), trained]
            models += [at_sentences] if unit == "words" else []
            means = [f"{scores(x, documents, **{unit: amount})[:, 0].mean():.2f}" for x in models]
            row(f"`{corpus}`", f"{amount} {unit}", *means, *[""] * (unit == "sentences"))


def fine_tuning(corpora: Corpora) -> None:
    header(f"ROUGE-1 from {FEW} references", "`news`", "Trained afresh", "With `init=news`")
    for corpus in (*FIELDS, "cnn"):
        # `news` has seen the training split of `cnn`.
        pool = list(
            structsum.read(corpora.path(corpus, "validation" if corpus == "cnn" else "train"))
        )
        documents, size = corpora.test(corpus), SENTENCES[corpus]
        draws = []
        for seed in range(DRAWS):
            few = [pool[i] for i in np.random.default_rng(seed).permutation(len(pool))[:FEW]]
            models = (structsum.train(few, sentences=size, init=init) for init in (None, "news"))
            draws.append([scores(model, documents)[:, 0].mean() for model in models])
        news = scores("news", documents, sentences=size)[:, 0].mean()
        row(f"`{corpus}`", *(f"{mean:.2f}" for mean in (news, *np.mean(draws, axis=0))))


def unseen_fields(corpora: Corpora) -> None:
    header("Gain over `news`", "`general`", "`general` trained without that corpus")
    mix = bundle.MIXES["general"]
    for corpus in ("cnn", "cnndm", *FIELDS):
        documents, budget = corpora.test(corpus), {"sentences": SENTENCES[corpus]}
        models = [structsum.load("general")]
        if corpus in FIELDS:
            path = corpora.work / f"general-without-{corpus}.model"
            if not path.exists():
                others = {name: step for name, step in mix.steps.items() if name != corpus}
                bundle.build(corpora.folder, mix._replace(steps=others)).save(path)
            models.append(structsum.load(path))
        news = scores("news", documents, **budget)
        gains = [gain(scores(model, documents, **budget), news) for model in models]
        row(f"`{corpus}`", *gains, *[""] * (corpus not in FIELDS))


def auto(corpora: Corpora) -> None:
    header("`news` with `auto`", "Gain over LEAD-3", "Gain over itself at 3", "Words")
    for corpus in ("cnn", "cnndm"):
        documents = corpora.test(corpus)
        ours = scores("news", documents, sentences="auto")
        others = (scores(model, documents, sentences=3) for model in (LEAD, "news"))
        row(f"`{corpus}`", *(gain(ours, other) for other in others), f"{ours[:, 2].mean():.0f}")


def context(corpora: Corpora) -> None:
    header("`news-large`", "Sentences", "ROUGE", "Gain over LEAD-3", "Gain over `news`", "Words")
    for corpus in ("cnn", "cnndm"):
        documents = corpora.test(corpus)
        lead = scores(LEAD, documents, sentences=3)
        for size in (3, "auto"):
            ours, news = (scores(x, documents, sentences=size) for x in ("news-large", "news"))
            unigrams, bigrams, words = ours.mean(axis=0)
            gains = gain(ours, lead), gain(ours, news)
            row(f"`{corpus}`", size, f"{unigrams:.2f} / {bigrams:.2f}", *gains, f"{words:.0f}")
        off = scores(without_standing_alone(loaded("news-large")), documents, sentences="auto")
        unigrams, bigrams, words = off.mean(axis=0)
        cells = f"{unigrams:.2f} / {bigrams:.2f}", gain(off, lead), "", f"{words:.0f}"
        row(f"`{corpus}`", "auto, with `stand_alone=off`", *cells)


def general_large(corpora: Corpora) -> None:
    header("`general-large`", "Gain over `general`")
    means = []
    for corpus, size in SENTENCES.items():
        large, usual = (
            scores(name, corpora.test(corpus), sentences=size)
            for name in ("general-large", "general")
        )
        means.append((large - usual).mean(axis=0)[:2])
        row(f"`{corpus}`", gain(large, usual))
    row("The mean", " / ".join(f"{each:+.2f}" for each in np.mean(means, axis=0)))
