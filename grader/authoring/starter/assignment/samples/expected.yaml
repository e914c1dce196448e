# The score that each folder here must get.
forgets-capitals: 7.5
