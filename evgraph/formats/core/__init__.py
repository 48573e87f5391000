"""What all formats share: inputs, records, offsets and tokens."""
