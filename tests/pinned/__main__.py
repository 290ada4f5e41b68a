"""Pin today's behaviour: `python -m tests.pinned`, after a change that is meant to alter it."""

import json

from tests.pinned.observed import FOLDER, MODELS, flags_of_commands, picks_of, trained_model

picks = {name: picks_of(load()) for name, load in (MODELS | {"trained": trained_model}).items()}
for name, pinned in (("picks", picks), ("flags", flags_of_commands())):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pinned.items())
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
