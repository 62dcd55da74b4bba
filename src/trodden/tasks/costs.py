"""What a plan pays for each thing that makes it less likely to be meant. Only their order matters much."""

LABEL = -0.1
UNASKED_SEGMENT = 0.005
PAGE = 0.1
GUESS = 0.3
UNASKED_WORD = 0.35
WORD_LEFT = 0.5
NEVER_CALLED = 0.5
PART_OF_A_NAME = 0.6
OTHER_SHAPE = 0.8
ATTRIBUTE = 1.0
NO_KIND = 1.2
ONLY_TO_OFFER = 3.0
