# The samples are made up.
simple-interest: 16
shared-history: 18
