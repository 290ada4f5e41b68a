"""English function words, with the pieces that the tokenizer leaves of contractions."""

STOP_WORDS = """
a about above across after again against all almost along already also although always am among
an and another any anyone anything are aren around as at be because been before behind being below
beside besides between beyond both but by can cannot could couldn d did didn do does doesn doing
don down during each either else even ever every few for from further had hadn has hasn have haven
having he hence her here hers herself him himself his how however i if in indeed into is isn it its
itself just least less ll m many may me might more moreover most much must my myself n neither
never no nor not now of off often on once only onto or other others otherwise our ours ourselves
out over own per perhaps quite rather re s same several shall she should shouldn since so some
someone something still such t than that the their theirs them themselves then there therefore
these they this those though through throughout thus to too toward towards under unless until up
upon us ve very via was wasn we were weren what whatever when whenever where whereas whether which
while who whom whose why will with within without would wouldn yet you your yours yourself
""".split()  # noqa: SIM905

# Stop words that are content words in some spellings, and the neighbours that tell. Each is
# written as its stem.
ACRONYMS = ("us", "who", "it")
NAMES = ("may", "will", "don")  # the month comes first
ARTICLES = ("the", "a", "an")
SUBJECTS = (*ARTICLES, "i", "we", "you", "he", "she", "it", "they", "thi", "that", "there", "my")
PREDICATES = ("is", "was", "has", "had", "will", "would", "did", "said", "say", "told", "and")
