"""The order in which a view spends its room: the state first, then the person's words, and old commands last."""

IDENTITY = 0
STATE = 1  # where the work stopped, and what is open
WORK = 2  # the files changed, and how the last commands ended
RECENT_WORDS = 3
EVERY_PROMPT = 4  # at least its opening
CONTEXT = 5  # what makes the recent words clear
LONGER_WORDS = 6
EARLIER_WORDS = 7  # from the sessions that this one carried on from
WHOLE_WORDS = 8
DETAIL = 9
HISTORY = 10
