"""Questions in many wordings, each with its meaning, for training question understanding."""
