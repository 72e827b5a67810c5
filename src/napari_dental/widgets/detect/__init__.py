"""The Detect step: finding lesions, splitting arches and fine-tuning."""
