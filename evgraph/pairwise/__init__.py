"""Chen et al. (2011): event chains across verbs, noun phrases and pronouns, from pairs."""
