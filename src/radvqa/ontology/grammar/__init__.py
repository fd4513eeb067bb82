"""The parts of the grammar. `ontology.reading` and `ontology.writing` are its two doors."""
