"""Question answering: Allaouzi, Ben Ahmed and Benamrou, CLEF 2019."""
