"""The statistics of an experiment, as pure functions of its table of trials.

Start at `trials` (the table), `summary` (one listener's results) and `pipeline` (the group's). Nothing here
knows a study or the database.
"""
