from competition.core.jobs import handles
from competition.organize.rescoring import rescore

handles("rescore")(rescore)
