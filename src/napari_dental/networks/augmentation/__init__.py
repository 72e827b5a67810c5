"""Random training pictures, made from outlined photos."""
