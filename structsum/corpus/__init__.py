"""Read users' files as documents.

`reading.py` is the way in. `readers.py` lists the formats: `formats/` has a reader for each kind
of table of records, and `documents/` one for each kind of file that is a single document.
"""
