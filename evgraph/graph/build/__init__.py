"""Building a factor graph: variables, groups of factors, and their checks."""
