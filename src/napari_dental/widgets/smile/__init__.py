"""The steps that only a smile study has, and the mirror."""
