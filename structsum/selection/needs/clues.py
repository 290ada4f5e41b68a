"""The kinds of need, the clues to how likely one is, and the words that give them away.

A clue's meaning is fixed, since models' files weigh it by name. A new one goes at the end.
"""

from enum import IntEnum

import msgspec

from structsum.features.phrases import PhraseList
from structsum.features.word_classes import WordList

# What a reader finds if a need is unmet. UNSEEN is for what no clue shows, and has no name.
FLAWS = (
    "unresolved_reference",
    "dangling_connective",
    "half_quotation",
    "unattributed_quotation",
    "missing_list",
    "missing_lead_in",
    "unanswered_question",
    "not_prose",
)
REFERENCE, CONNECTIVE, HALF_QUOTATION, BARE_QUOTATION = range(4)
MISSING_LIST, MISSING_LEAD_IN, QUESTION, NOT_PROSE, UNSEEN = range(4, 9)

Clue = IntEnum(
    "Clue",
    """
    he it they this that opening early_pronoun name_before words_before he_after_name dummy_it
    quoted_pronoun this_with_noun this_seen
    the the_seen the_alone the_opening the_name the_qualified the_generic the_indefinite_before
    the_seen_lately the_frequent
    part_of_name name_was_first name_of_thing name_of_place name_speaks name_alone_first
    name_of_two_words
    fragment unfinished heading item own_block very_short short capitalized no_stop_words
    first_block before_credit unseen
    acronym connective inner_connective starts_in_quotation ends_in_quotation bare_quotation
    lead_in listed question machine_text other_language
    """,
    start=0,
)


class Words(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The words that the clues look for. They match by their stems, but for the `connectives`.

    Attributes:
        english: The commonest words. Only a document that is rich in them has references.
        he: Pronouns of a person. `it`, `they`, `this` and `that` are the other ones that point.
        the: The definite article.
        a: The indefinite one.
        qualifiers: After "the X" they say which X is meant. After "it" they show it to be a dummy.
        generic: After "the" or "this" they mean the same to every reader.
        titles: With one of these, a surname is still alone.
        places: A name after one of these is mostly a place's.
        speech: A name beside one of these is a person's.
        credits: They open the credit that follows a picture's caption.
        negations: A heading with one of these turns its list around.
        inner_connectives: They point back from the first words of a sentence.
        connectives: They point back from its very start, in several languages.
    """

    english: WordList
    he: WordList
    it: WordList
    they: WordList
    this: WordList
    that: WordList
    the: WordList
    a: WordList
    qualifiers: WordList
    generic: WordList
    titles: WordList
    places: WordList
    speech: WordList
    credits: WordList
    negations: WordList
    inner_connectives: WordList
    connectives: PhraseList

    @property
    def lists(self) -> tuple[WordList, ...]:
        """Those that match by stems, in the order of the flags below."""
        return msgspec.structs.astuple(self)[:-1]


ENGLISH, HE, IT, THEY, THIS, THAT, THE, A = (1 << bit for bit in range(8))
QUALIFIER, GENERIC, TITLE, PLACE, SPEECH, CREDIT, NEGATION, INNER_CONNECTIVE = (
    1 << bit for bit in range(8, 16)
)
