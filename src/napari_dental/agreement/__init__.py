"""How far examiners agree, and the consensus and reference that follow."""
