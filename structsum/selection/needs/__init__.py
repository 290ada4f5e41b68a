"""What a sentence needs from the rest of a summary, and the chance that a summary lacks it.

A *need* is something in a sentence that a reader may not follow, such as "she" or "the ferry",
with the sentences that would *meet* it. Its probability is logistic in its *clues*. A summary is
sound if no unmet need is real, so each has the *cost* -log(1 - probability), and costs add up.
"""
