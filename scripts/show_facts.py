"""Print a text file, and the facts that the starter finds in it: show_facts.py FILE"""

import sys
from pathlib import Path

import spacy_relvote

if __name__ == "__main__":
    doc = spacy_relvote.load()(Path(sys.argv[1]).read_text())
    print(f"\n{doc}")
    for fact in doc._.facts:
        print(f"    {fact.head.name} -[{fact.label}]-> {fact.tail.name}  {fact.score:.2f}")
