"""The verbs, noun phrases and pronouns of a document, and what is known of each."""
