"""The Crop step of a smile study."""
