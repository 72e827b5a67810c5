"""The Study step: who has read what, and all that comes in or goes out."""
