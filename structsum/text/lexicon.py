"""The words that tell whether a full stop or a line break ends a sentence.

All languages share the lists, so an entry must do no harm in the others.
"""

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import WORD, Characters
from structsum.text.punctuation import kind_at

CONNECTIVE = 2**0  # an abbreviation that never ends a sentence
ABBREVIATION = 2**1  # ends one only before a STARTER
NAME_PART = 2**2  # an ABBREVIATION if it has a capital: "Gov." or "Mass.", but not "mass."
BEFORE_NUMBER = 2**3  # an abbreviation if a number follows
STARTER = 2**4  # has a capital only at the start of a sentence
SPEECH = 2**5
UNFINISHED = 2**6  # no heading or list item ends with it
BEFORE_ORDINAL = 2**7  # one written with a full stop: "am 3. Mai", "Sultan II. Mehmet"
AFTER_ORDINAL = 2**8
FOREIGN_STARTER = 2**9  # a STARTER that says nothing in lower case, where abbreviations abound
TRAILING = 2**10  # an abbreviation that closes a phrase, so a capital after it opens a sentence
NEVER_FIRST = 2**11  # an abbreviation that goes on with a name or a citation: "Inc.", "Supp."
BEFORE_ABBREVIATION = 2**12  # an abbreviation if an initial or a number follows: "Fed. R."
EXCLAIMED = 2**13  # a name that is written with a mark: "Yahoo!"
NAME_TAIL = 2**14  # goes on with such a name: "Yahoo! News"
JURISDICTION = 2**15  # an American state, whose abbreviation opens the citation of its laws
PARTICLE = 2**16  # may be in lower case within the name of a place
LABEL = 2**17  # stands before a dash as a dateline does, but is part of the text
LAW = 2**18  # closes the name of a body of law
LAST_FLAG = LAW

_CITED = """
    supp civ crim evid cir ct rptr regs stat stats ann cong sess bankr jud admin ins mut mfg indus
    educ sav pharm hosp auth cnty ctr ry servs sys enters assocs
"""

_STATES = """
    ala ariz ark cal calif colo conn del fla ga haw ill ind kan ky la md mass mich minn miss mo mont
    neb nev okla ore pa tenn tex va vt wash wis wyo
"""

_WORDS = {
    CONNECTIVE: """
        mr mrs messrs mme mlle e.g i.e cf viz vs v.s a.k.a
        z.b bzw vgl ggf inkl bzgl sog evtl d.h u.a sra srta dra p.ej
        excmo excma ilmo ilma sres sras lcdo lcda dña sto exmo exma sig dott avv dhr mevr
        np tzw m.in ks напр т.е т.к т.н доц акад тов
    """,
    ABBREVIATION: """
        ul kpt płk ppłk mjr inż hab św gral avd arq pza dpto dipl einschl ausschl
        пер пр просп пл наб обл пос дер оз св ген канд чл корр зам зав ред англ лат нем франц греч
        бул бульв вул дор кан корп окр ост прос проул респ слоб туп хут
        ए बी सी डी एफ जी एच जे एल एम एन पी आर एस टी यू वी डॉ
        dr drs prof profs sgt lt capt cmdr cpl pfc pvt spc supt insp msgr jr sr esq st mt ft
        inc corp ltd bros co cos plc dept univ assn govt ave blvd rd hwy approx appt misc incl
        al resp ibid eds dir cit calif fla ariz okla tenn conn colo mich minn
        hr hrn frl nr str mio mrd ud uds avda ste mgr ул им проф
    """,
    NAME_PART: _CITED
    + _STATES
    + """
        id bd nat natl tel pub bus cent envtl prods transp elec fin sci comm
        ms gov govs sen sens rep reps gen col maj adm brig rev hon det pres atty amb asst lieut
        fr ed mm sta lic ing
        jan feb apr aug sep sept oct nov dec tue tues thu thurs fri proc intl
    """,
    BEFORE_NUMBER: """
        no nos fig figs sec secs sect eq eqs eqn tab ch chap vol vols pp art para ref refs ver
        ext tel est ca op pt rs ex app alg thm def min max avg tit subd subch subsec paras
        jan feb mar apr jun jul aug sep sept oct nov dec
        abs abb kap bd env chap janv févr pág págs núm cap aprox стр рис
        nº ust pkt poz godz tít apdo табл гл ст кв корп род ум ок см
    """,
    TRAILING: "etc chr usw itd itp тыс млн млрд руб коп гг вв др т.д т.п",
    NEVER_FIRST: _CITED + "inc corp ltd co bros plc llc",
    BEFORE_ABBREVIATION: "fed reg app so am mem op exec const super sup dist div",
    EXCLAIMED: "yahoo jeopardy wham yum panic mia e",
    NAME_TAIL: """
        news magazine finance sports mail online entertainment network brands music radio tv
        records studios games group media
    """,
    FOREIGN_STARTER: """
        auf mein meine während doch dann danach dort diese dieser dieses und nach für
        este esta estos estas ellos según después además esto eso cette ces alors ensuite
        ele ela eles isso isto tudo mas não é questo questa het zij dit voor
        nie ale jest jak nawet można w
        в на по при для после но а и это этот эта эти он она оно они мы его её ее их однако также
    """,
    STARTER: """
        the a an this that these those there here it its he she they we you i his her their our my
        your but and or so yet however meanwhile although though while when where what why how who
        which if because since as after before during despite in on at by for from with without to
        of some many most all both each every other others another such one not now then also
        instead still even only last earlier later today yesterday thus therefore moreover
        furthermore nevertheless according among under about over once until unlike several
        nobody nothing everyone is are was were do does did let please see would could should
        mr mrs ms
        der das er sie es wir ich ein eine aber il elle ils nous les une mais pero ella
    """,
    SPEECH: """
        asked asks said says wrote writes tweeted shouted yelled cried replied exclaimed screamed
        added joked wondered demanded responded
        sagte fragte rief dijo preguntó gritó disse perguntou chiese dedi diye спросил спросила
    """,
    UNFINISHED: "the a an of and or than",
    BEFORE_ORDINAL: """
        im am vom zum zur beim ins ans der die das dem den des ein eine einem einen einer eines
        sein seine seinem seinen seiner seines ihr ihre ihrem ihren ihrer ihres mein meine meinem
        meinen meiner unser unsere unserem unseren unserer jede jeder jedes jedem jeden diesem
        dieser diesen kein keine keinen dessen deren
        papa kral kraliçe sultan çar imparator
    """,
    AFTER_ORDINAL: """
        januar februar märz april mai juni juli august september oktober november dezember
        jahrhundert jahrhunderts mal platz jänner jahrestag jubiläum geburtstag lebensjahr klasse
        auflage stock etage liga bundesliga spieltag minute runde weltkrieg
    """,
    JURISDICTION: _STATES,
    LAW: "code codes law laws act acts rules",
    PARTICLE: "the of on upon to de del la las los el da do dos es al am an der den en sur",
    LABEL: """
        note notes warning caution danger important attention notice update updated breaking
        correction exclusive urgent alert error info debug tip hint example summary abstract
        background methods results conclusion conclusions introduction question answer step part
        chapter section article item todo fyi tldr faq optional required laughter applause
        yes no ok okay stop wait help wow thanks hello hi dear
        false true fake fact claim misleading unconfirmed unverified corrected retracted withdrawn
        cancelled canceled postponed closed recall recalled draft embargo embargoed satire opinion
        analysis sponsored falsch falso faux фейк
    """,
}
_KEY_MASK = 2**52 - 1
_KEY_BASE = 1031
_SLOTS = 8191


def _table() -> np.ndarray:
    """(slots, 2) a hash table with linear probing, whose rows are a word's key and its flags."""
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
        letter = np.int64(text.lower[text.codes[position]])  # Python would sum in 32 bits
        key = (key * _KEY_BASE + letter) & _KEY_MASK  # type: ignore[assignment]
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
