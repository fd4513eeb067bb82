"""The vocabulary of modality, plane, region and organ."""
