"""The Beam pipelines, featurize and predict, and the executors that run them.

Only `transforms.py` and `executors/beam.py` import Beam. A local or Ray run plans and publishes
without it, and leaves its import to the workers.
"""
