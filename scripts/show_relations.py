"""Print the relations that a pipeline finds: show_relations.py MODEL [TEXT ...]"""

import sys

from spacy_relvote.pipeline.components import load_with_voter

SENTENCES = [
    "Jane Porter, an engineer at Siemens, was born in Vienna.",
    "Microsoft, which is based in Redmond, was founded by Bill Gates.",
    "Last year Oracle acquired Cerner.",
    "Tom Baker flew to Berlin on Monday.",
]

if __name__ == "__main__":
    for doc in load_with_voter(sys.argv[1]).pipe(sys.argv[2:] or SENTENCES):
        print(f"\n{doc}")
        for relation in doc._.relations:
            print(
                f"    {relation.head} -[{relation.label}]-> {relation.tail}  {relation.score:.2f}"
            )
        if not doc._.relations:
            print("    (no relation)")
