from swarm.store.orm import Table, TextField


class HandoffWords(Table):
    """What a search finds a handoff by. Its id is the handoff's. See `store/word_index.py`."""

    words = TextField()  # each once, with a space between
