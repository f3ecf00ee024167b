# Two relations between organisations in the news, for `spacy relvote teach`.
acquired: {head: ORG, tail: ORG, says: "{head} bought {tail}."}
sued: {head: ORG, tail: ORG, says: "{head} sued {tail}."}
