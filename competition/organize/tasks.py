from competition.core.jobs import handles
from competition.organize.creating.uploads import read_columns
from competition.organize.rescoring import rescore

handles("read_table")(read_columns)
handles("rescore")(rescore)
