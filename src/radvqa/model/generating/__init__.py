"""Writing questions: a decoder, the sentences that it may write, and the choice among them."""
