# The score that each sample must get. The samples are made up, and no student's work.
right-slices: 100           # slices; a dataclass, and sys.stdin in place of input()
right-script-style: 100     # pop and append; no functions, a bare random.seed(), exit()
asks-only-twice: 98         # `if` where `while` is needed
table-typo: 97
constant-seed: 96
last-player-wins-ties: 94   # >= in place of >
own-shuffle: 86             # correct, but ignores draw_card()
worth-misspelt: 82
short-deck: 82              # randrange(0, 12) never draws a King
keeps-last-card: 77.5       # no 0 at the end of a full hand; a red Queen is worth 16
endless-loop: 73            # the index never grows
misnamed-function: 70       # splitArray
returns-new-lists: 50       # and changes nothing in place
war-only: 50                # no magpie.py
index-past-end: 38.5        # reads one place too far; adds a number to a string
