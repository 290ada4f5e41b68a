"""What is compared with what: the papers' tables and figures, or a table of the user's methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from structsum.core.errors import UsageError
from structsum.evaluation.qualities import QUALITIES
from structsum.methods import parse_method

C_VALUES = (0.01, 0.1, 1, 10, 100)

_UNSUPERVISED = {"Random": "random", "LEAD": "lead", "LSA": "lsa", "HITS": "hits"}
_SUPERVISED = {"NB": "nb", "LR": "lr", "SVM": "svm", "HMM": "hmm", "CRF": "crf"}
_VARIANTS = {"as printed": "indstr-svm-paper", "corrected": "indstr-svm"}
_OWN_FEATURES = {
    "IndStr-SVM, corrected, with positions": "indstr-svm",
    "structsum, with its own features": "structsum",
}
_CONSTRAINTS = {
    "no constraint": ",constraints=none",
    "C1 diversity": ",constraints=diversity",
    "C2 coverage": ",constraints=coverage",
    "C3 balance": ",constraints=balance",
    "all three": "",
}
_LI_HEADLINE = ("rouge2_recall", "extract_fmeasure")
_WU_HEADLINE = ("rouge2_recall", "rouge2_fmeasure", "extract_fmeasure")
_LI_ROUGE = tuple(
    f"{measure}_{part}"
    for measure in ("rouge1", "rouge2", "rougeW")
    for part in ("recall", "precision", "fmeasure")
)


class System(NamedTuple):
    """A method, trained on all of each fold or on its small sample, or another tool's name."""

    name: str
    small: bool = False


class TableRow(NamedTuple):
    label: str
    name: str  # of a System
    against: str | None = None  # the name that its paired tests are against
    c: float | None = None  # its place on a figure's axis
    trained: bool = False


class Column(NamedTuple):
    measure: str
    group: str | None = None  # only the documents with this value of --report-by
    small: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: tuple[TableRow, ...]
    columns: tuple[Column, ...]

    def systems(self) -> Iterator[System]:
        for row in self.rows:
            yield from (system_at(row, column) for column in self.columns)


def system_at(row: TableRow, column: Column) -> System:
    """The system whose score a cell shows."""
    return System(row.name, column.small and row.trained)


@dataclass(frozen=True)
class Comparisons:
    """Builds tables that fit one corpus."""

    tools: Sequence[str] = ()  # the names of other tools' summaries
    groups: Sequence[str] = ()
    has_small: bool = True
    has_themes: bool = False

    def of_methods(self, methods: Sequence[str]) -> list[Table]:
        """One table of the user's methods, of which the first is the baseline."""
        rows = _rows({method: method for method in methods}, against=methods[0])
        headline = ("rouge1_fmeasure", "rouge2_fmeasure", "extract_fmeasure")
        others = ("rougeLsum_fmeasure", "rouge1_recall", "rouge2_recall", *QUALITIES)
        return [self._ranking("comparison", "Methods compared", rows, headline, others)]

    def papers(self) -> list[Table]:
        """The tables and figures of Li et al., and of Wu and Zong."""
        basic, every = "li-basic", "li-themes" if self.has_themes else "li-all"
        on_basic, on_all = "on basic features", f"on all features ({every})"
        unsupervised = _rows(_UNSUPERVISED, against="lead")
        return [
            self._ranking("li-table-1", "Li, Table 1: unsupervised methods", unsupervised),
            self._ranking(
                "li-table-2",
                f"Li, Table 2: supervised methods {on_basic}",
                _supervised("wu", basic, {}),
            ),
            self._ranking(
                "li-table-3",
                f"Li, Table 3: supervised methods {on_all}",
                _supervised("wu-all", every, _OWN_FEATURES),
            ),
            _constraints("li-table-4", f"Li, Table 4: constraints {on_basic}", basic, _LI_ROUGE),
            _constraints("li-table-5", f"Li, Table 5: constraints {on_all}", every, _LI_ROUGE),
            _constraints("aims-basic", f"The constraints' aims {on_basic}", basic, QUALITIES),
            _constraints("aims-all", f"The constraints' aims {on_all}", every, QUALITIES),
            _figure("li-figure-1", f"Li, Figure 1: varying c {on_basic}", basic),
            _figure("li-figure-2", f"Li, Figure 2: varying c {on_all}", every),
            self._wu(
                "wu-table-2",
                "Wu, Table II: supervised methods",
                {"CRF": "crf:features=wu", "SVM": "svm:features=wu", "SVMRank": "svm-rank"},
            ),
            self._wu("wu-table-3", "Wu, Table III: unsupervised methods", _UNSUPERVISED),
        ]

    def _wu(self, name: str, title: str, methods: dict[str, str]) -> Table:
        rows = _rows(methods | {"SVMMAP": "svm-map"}, against="svm-map")
        return self._ranking(name, title, rows, _WU_HEADLINE)

    def _ranking(
        self,
        name: str,
        title: str,
        rows: tuple[TableRow, ...],
        headline: Sequence[str] = _LI_HEADLINE,
        others: Sequence[str] = (),
    ) -> Table:
        """A table of methods and other tools, with the `headline` measures by group too."""
        if taken := set(self.tools).intersection(row.name for row in rows):
            raise UsageError(f"--system {min(taken)} has the name of a method; choose another")
        tools = [TableRow(tool, tool, rows[0].against) for tool in self.tools]
        columns = [Column(measure) for measure in (*headline, *others, "words")]
        if self.has_small and any(row.trained for row in rows):
            columns += [Column(measure, small=True) for measure in headline]
        columns += [Column(measure, group) for group in self.groups for measure in headline]
        return Table(name, title, (*rows, *tools), tuple(columns))


def _rows(methods: dict[str, str], against: str) -> tuple[TableRow, ...]:
    baseline = str(parse_method(against))
    parsed = {label: parse_method(method) for label, method in methods.items()}
    return tuple(
        TableRow(label, str(method), baseline, trained=method.trained)
        for label, method in parsed.items()
    )


def _supervised(features: str, li_features: str, more: dict[str, str]) -> tuple[TableRow, ...]:
    baselines = {label: f"{name}:features={features}" for label, name in _SUPERVISED.items()}
    ours = {
        f"IndStr-SVM, {variant}": f"{name}:features={li_features}"
        for variant, name in _VARIANTS.items()
    }
    return _rows({"LEAD": "lead"} | baselines | ours | more, against=baselines["CRF"])


def _constraints(name: str, title: str, features: str, measures: Sequence[str]) -> Table:
    rows: tuple[TableRow, ...] = ()
    for variant, method in _VARIANTS.items():
        methods = {
            f"{variant.capitalize()}, {label}": f"{method}:features={features}{setting}"
            for label, setting in _CONSTRAINTS.items()
        }
        rows += _rows(methods, against=next(iter(methods.values())))
    return Table(name, title, rows, tuple(map(Column, (*measures, "extract_fmeasure", "words"))))


def _figure(name: str, title: str, features: str) -> Table:
    rows = [
        TableRow(
            variant.capitalize(), str(parse_method(f"{method}:features={features},c={c}")), c=c
        )
        for variant, method in _VARIANTS.items()
        for c in C_VALUES
    ]
    return Table(name, title, tuple(rows), tuple(map(Column, (*_LI_HEADLINE, "words"))))
