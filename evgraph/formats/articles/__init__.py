"""The forms in which people keep their texts. These are only read, and hold no annotation."""
