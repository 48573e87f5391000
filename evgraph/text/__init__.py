"""The spaCy front end: from a user's text to arrays of tokens with the user's offsets."""
