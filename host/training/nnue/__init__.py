"""``bellrook train``: makes positions, has them labelled, and fits a network to them."""
