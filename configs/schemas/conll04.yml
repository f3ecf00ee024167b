# CoNLL04's five relations, for `spacy relvote teach`.
Work_For: {head: Peop, tail: Org, says: "{head} works for {tail}."}
Kill: {head: Peop, tail: Peop, says: "{head} killed {tail}."}
OrgBased_In: {head: Org, tail: Loc, says: "{head} is based in {tail}."}
Live_In: {head: Peop, tail: Loc, says: "{head} lives in {tail}."}
Located_In: {head: Loc, tail: Loc, says: "{head} is located in {tail}."}
