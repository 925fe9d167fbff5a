"""The turn: a state and a reply give the next state and its action. No I/O happens here."""
