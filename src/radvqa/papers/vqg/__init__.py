"""Question generation: Sarrouti, Ben Abacha and Demner-Fushman, ALVR 2020."""
