"""From beliefs to mentions, chains and explanations."""
