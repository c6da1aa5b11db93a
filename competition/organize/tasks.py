from competition.core.jobs import handles
from competition.organize.creating.uploads import read_columns
from competition.organize.records.erasure import wipe
from competition.organize.running.deleting import delete_competition
from competition.organize.running.rescoring import rescore

handles("read_table")(read_columns)
handles("delete")(delete_competition)
handles("rescore")(rescore)
handles("wipe")(wipe)
