"""Finding lesions, measuring them, and scoring what was found."""
