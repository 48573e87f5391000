"""Features: attributes of spans and pairs, joined by templates into 64-bit keys."""
