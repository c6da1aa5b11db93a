from django.db import models
from django.utils import timezone

from competition.courses.models import Membership
from competition.definition.models import Competition, Solution


class DebriefPart(models.Model):
    """Derived data: the split and the stored uploads can always rebuild it."""

    solution = models.ForeignKey(Solution, models.CASCADE, related_name="debrief_parts")
    kind = models.CharField(max_length=30)  # that of the job that made it
    key = models.CharField(max_length=64)  # what it was made from, besides the solution
    content = models.TextField()  # JSON

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["solution", "kind", "key"], name="computed_once")
        ]


class Post(models.Model):
    """In a competition's one thread."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="posts")
    author = models.ForeignKey(Membership, models.CASCADE, related_name="posts")
    text = models.TextField()  # Markdown
    posted_at = models.DateTimeField(default=timezone.now)
    hidden = models.BooleanField(default=False)
