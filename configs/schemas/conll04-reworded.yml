# The same relations in other words, to show how much the wording matters.
Work_For: {head: Peop, tail: Org, says: "{head} is an employee of {tail}."}
Kill: {head: Peop, tail: Peop, says: "{tail} was murdered by {head}."}
OrgBased_In: {head: Org, tail: Loc, says: "{head} has its headquarters in {tail}."}
Live_In: {head: Peop, tail: Loc, says: "{head} is a resident of {tail}."}
Located_In: {head: Loc, tail: Loc, says: "{head} is a place in {tail}."}
