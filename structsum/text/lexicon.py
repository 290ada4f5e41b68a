"""The words that tell whether a full stop or a line break ends a sentence."""

import numpy as np

from structsum.core.compiled import inner
from structsum.text.characters import WORD, Characters
from structsum.text.punctuation import kind_at

CONNECTIVE = 1  # an abbreviation that never ends a sentence
ABBREVIATION = 2  # ends one only before a STARTER
NAME_PART = 4  # an ABBREVIATION if it has a capital: "Gov." or "Mass.", but not "mass."
BEFORE_NUMBER = 8  # an abbreviation if a number follows
STARTER = 16  # has a capital only at the start of a sentence
SPEECH = 32
UNFINISHED = 64  # no heading or list item ends with it
BEFORE_ORDINAL = 128  # German writes an ordinal with a full stop: "am 3. Mai"
AFTER_ORDINAL = 256

_WORDS = {
    CONNECTIVE: """
        mr mrs messrs mme mlle e.g i.e cf viz vs v.s a.k.a
        z.b bzw vgl ggf inkl bzgl sog evtl d.h u.a sra srta dra p.ej
    """,
    ABBREVIATION: """
        dr drs prof profs sgt lt capt cmdr cpl pfc pvt spc supt insp msgr jr sr esq st mt ft
        inc corp ltd bros co cos plc dept univ assn govt ave blvd rd hwy approx appt misc incl
        al resp ibid eds dir cit calif fla ariz okla tenn conn colo mich minn
        hr hrn frl nr str mio mrd ud uds avda dña ste mgr ул им проф
    """,
    NAME_PART: """
        ms gov govs sen sens rep reps gen col maj adm brig rev hon det pres atty amb asst lieut
        fr ed mm lic ing mass ill wash miss ala ark ga ky la md mo neb nev ore pa va vt wis
        jan feb apr aug sep sept oct nov dec tue tues thu thurs fri proc natl intl
    """,
    BEFORE_NUMBER: """
        no nos fig figs sec secs sect eq eqs eqn tab ch chap vol vols pp art para ref refs ver
        ext tel est ca op pt rs ex app alg thm def min max avg
        jan feb mar apr jun jul aug sep sept oct nov dec
        abs abb kap bd env chap janv févr pág págs núm cap aprox стр рис
    """,
    STARTER: """
        the a an this that these those there here it its he she they we you i his her their our my
        your but and or so yet however meanwhile although though while when where what why how who
        which if because since as after before during despite in on at by for from with without to
        of some many most all both each every other others another such one not now then also
        instead still even only last earlier later today yesterday thus therefore moreover
        furthermore nevertheless according among under about over once until unlike several
        nobody nothing everyone is are was were do does did let please see
        mr mrs ms
        der das er sie es wir ich ein eine aber il elle ils nous les une mais pero ella
    """,
    SPEECH: """
        asked asks said says wrote writes tweeted shouted yelled cried replied exclaimed screamed
        added joked wondered demanded responded
    """,
    UNFINISHED: "the a an of and or than",
    BEFORE_ORDINAL: "im vom zum zur beim der dem des das ihrem seinem ihren seinen",
    AFTER_ORDINAL: """
        januar februar märz april mai juni juli august september oktober november dezember
        jahrhundert jahrhunderts mal platz
    """,
}
_KEY_MASK = 2**52 - 1
_KEY_BASE = 1031
_SLOTS = 4093


def _table() -> np.ndarray:
    """A hash table with linear probing, whose rows are a word's key and its flags."""
    table = np.zeros((_SLOTS, 2), np.int64)
    for flag, words in _WORDS.items():
        for word in words.split():
            key = 0
            for letter in word:
                key = (key * _KEY_BASE + ord(letter)) & _KEY_MASK
            slot = key % _SLOTS
            while table[slot, 0] not in (0, key):
                slot = (slot + 1) % _SLOTS
            table[slot] = key, table[slot, 1] | flag
    return table


_TABLE = _table()


@inner
def look_up(text: Characters, start: int, end: int) -> int:
    """The flags above for the word between two positions, whatever its case."""
    key = 0
    for position in range(start, end):
        key = (key * _KEY_BASE + text.lower[text.codes[position]]) & _KEY_MASK
    slot = key % _SLOTS
    while _TABLE[slot, 0] != 0 and _TABLE[slot, 0] != key:
        slot = (slot + 1) % _SLOTS
    return _TABLE[slot, 1]


@inner
def next_word(text: Characters, position: int, limit: int) -> tuple[int, int]:
    """The start and end of the first word from `position` on; both are `limit` if there is none."""
    while position < limit and not kind_at(text, position) & WORD:
        position += 1
    end = position
    while end < limit and kind_at(text, end) & WORD:
        end += 1
    return position, end


@inner
def word_start(text: Characters, limit: int, end: int) -> int:
    """Where the word that ends at `end` starts, no earlier than `limit`."""
    while end > limit and kind_at(text, end - 1) & WORD:
        end -= 1
    return end
