"""The Train step, for caries and for smiles."""
