"""Word lists, as data. Evidence from a site outranks all of them."""
